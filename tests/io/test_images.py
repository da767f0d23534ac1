"""Image files as inputs, against Pillow."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from programs import run_points, trials, warpsweep

RGB = Image.fromarray(np.random.default_rng(1).integers(0, 256, (21, 34, 3), dtype=np.uint8))
FORMS = [
    *[(mode, "png", {}) for mode in ("1", "L", "LA", "P", "RGB", "RGBA")],
    ("P", "png", {"transparency": 3}),
    *[(mode, "jpg", {}) for mode in ("L", "RGB", "CMYK")],
    ("RGB", "jpg", {"progressive": True}),
    ("L", "pgm", {}),
    ("RGB", "ppm", {}),
]


@pytest.mark.parametrize(("mode", "suffix", "options"), FORMS)
def test_an_image_is_read_as_pillow_reads_it(mode, suffix, options):
    RGB.convert(mode).save(f"photo.{suffix}", **options)
    expected = np.array(Image.open(f"photo.{suffix}").convert("RGB").convert("L"))
    # Two builds of libjpeg may round differently.
    image = trials("conv2d", image=f"photo.{suffix}")[0]["image"]
    np.testing.assert_allclose(image, expected, atol=1 if suffix == "jpg" else 0)


@pytest.mark.parametrize("suffix", ["png", "pgm"])
def test_sixteen_bits_are_kept(suffix):
    pixels = np.random.default_rng(2).integers(0, 65536, (5, 9), dtype=np.uint16)
    Image.fromarray(pixels.astype(np.uint16 if suffix == "png" else np.int32)).save(f"deep.{suffix}")
    np.testing.assert_array_equal(trials("conv2d", image=f"deep.{suffix}")[0]["image"], pixels)


def test_a_config_names_its_image_relative_to_itself(backend):
    folder = Path("my sweeps, $HOME")
    folder.mkdir()
    RGB.save(folder / "ä 'b'.png")
    sweep = {"algorithm": "conv2d", "variants": ["shared", "tuned"], "inputs": {"image": "ä 'b'.png"}}
    (folder / "c.json").write_text(json.dumps({"sweeps": [sweep]}))
    for point in run_points(folder / "c.json", "block_x=32", "block_y=4", "--backend", backend):
        assert (point["status"], point["problem"]["width"], point["problem"]["height"]) == ("ok", 34, 21)
        assert point["inputs"] == {"image": "ä 'b'.png"}


@pytest.mark.parametrize("suffix", ["png", "jpg", "ppm"])
@pytest.mark.parametrize("share", [0.1, 0.6, 0.995])
def test_a_truncated_image_is_refused_before_any_work(suffix, share):
    path = Path(f"cut.{suffix}")
    RGB.save(path)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    error = warpsweep("run", "conv2d", f"image={path}", "-o", "out.json", status=2).stderr
    assert f"{path}: " in error
    assert "truncated" in error
    assert list(Path().iterdir()) == [path]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["conv2d", "image=missing.png"], "cannot read missing.png: No such file"),
        (["conv2d", "image=text.png"], "holds no numbers"),
        (["conv2d", "image=."], "not a regular file"),
        (["conv2d", "image=photo.png", "width=99"], "photo.png sets width=34"),
        (["scan", "values=photo.png"], 'of rank 2, but "values" needs (n)'),
    ],
)
def test_an_unusable_input_is_named(words, cause):
    RGB.save("photo.png")
    Path("text.png").write_text("hello")
    assert cause in warpsweep("run", *words, status=2).stderr
