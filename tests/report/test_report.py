import json
from pathlib import Path

import pytest
from matplotlib.text import Text
from PIL import Image

from programs import ROOT, SMALL_SCAN, run_points, warpsweep
from warpsweep_report import style
from warpsweep_report.heat_map import draw_heat_map, swept_variants
from warpsweep_report.ladder import draw_ladder
from warpsweep_report.results import load

HOSTILE = r"../$\frac{<b>'x"


def point(variant, time_us, status="ok", **params):
    entry = {"algorithm": "conv2d", "variant": variant, "technique": variant, "problem": {"width": 9}}
    entry |= {"inputs": {"image": HOSTILE}, "params": params, "status": status}
    if time_us:
        entry |= {"time_us": {"median": time_us}, "ceiling": {"time_us": 50, "set_by": "memory"}}
    return entry


@pytest.fixture
def timed():
    points = [
        point("naive", 1000),
        point("shared", 200, block_x=16, block_y=1),
        point("shared", 100, block_x=32, block_y=1),
        point("shared", None, "wrong", block_x=16, block_y=2),
        point("vendor", None, "skipped"),
        point("naive", 7) | {"inputs": {"image": "other"}},
    ]
    path = Path("timed.json")
    path.write_text(json.dumps({"schema_version": 1, "context": {"device": "A GPU"}, "points": points}))
    return path


def texts_of(figure):
    return [text.get_text() for text in figure.findobj(Text)]


def test_the_ladder_shows_each_variants_best(timed):
    style.apply()
    run = load(timed)
    figure = draw_ladder(run, run.points[:5])
    assert [bar.get_width() for bar in figure.axes[0].patches] == [5, 50, 0]
    assert {"100.0 µs   10.0× naive", "shared\nblock_x=32 block_y=1", "skipped"} <= set(texts_of(figure))
    assert any(HOSTILE in text for text in texts_of(figure))


def test_the_heat_map_places_times_and_marks_failures(timed):
    run = load(timed)
    figure = draw_heat_map(run, swept_variants(run.points[:5]))
    assert figure.axes[0].images[0].get_array().tolist() == [[2, 1], [None, None]]
    assert {text.get_position(): text.get_text() for text in figure.axes[0].texts}[0, 1] == "wrong"


def test_a_name_stays_text_in_labels_and_file_names(timed):
    warpsweep("report", timed, "-o", "plots")
    assert sorted(path.name for path in Path("plots").glob("*.png")) == [
        "heat-map-conv2d-image-frac-b-x.png",
        "ladder-conv2d-image-frac-b-x.png",
        "ladder-conv2d-image-other.png",
        "status-conv2d.png",
    ]


def test_a_cpu_run_gets_its_pass_fail_picture_and_a_pointer():
    run_points(*SMALL_SCAN, "--backend=cpu")
    done = warpsweep("report", "out.json", "-o", "plots")
    assert done.stdout == "plots/status-scan.png\n"
    assert Image.open("plots/status-scan.png").width > 500
    assert "results/h100" in done.stderr


def test_the_reference_run_plots():
    done = warpsweep("report", ROOT / "results" / "h100" / "all.json", "-o", "plots")
    assert done.stdout.count("/ladder-") == done.stdout.count("/heat-map-") >= 32


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"schema_version": 1, "cont', "cut short"),
        ('{"benchmarks": []}', "not a result of warpsweep"),
        ('{"schema_version": 2}', "schema_version 2"),
        ('{"schema_version": 1, "context": {"device": "x"}, "points": [{}]}', "'status' is missing"),
    ],
)
def test_a_bad_result_file_is_named(text, cause):
    Path("bad.json").write_text(text)
    error = warpsweep("report", "bad.json", "-o", "plots", status=2).stderr
    assert "bad.json" in error
    assert cause in error
    assert not Path("plots").exists()


def test_an_unwritable_folder_is_named(timed):
    assert (
        "cannot write to /dev/null/plots"
        in warpsweep("report", timed, "-o", "/dev/null/plots", status=2).stderr
    )
