// Appended to a report's page. It uses the page as a reader would, and leaves what it saw as the body's text.
window.addEventListener("load", () => {
  const find = (selector) => document.querySelector(selector);
  const heading = (name) => [...document.querySelectorAll("#points th")].find((th) => th.textContent === name);
  const top = (name) => find("#points tbody tr").cells[heading(name).cellIndex].textContent;
  const enter = (selector, value, event) => {
    find(selector).value = value;
    find(selector).dispatchEvent(new Event(event));
  };
  const seen = { count: find("#count").value, rows: find("#points tbody").rows.length };
  seen.pictures = [...document.images].map((image) => image.naturalWidth > 0);
  seen.outside = document.querySelectorAll("[src]:not([src^='data:']), [href]:not([href^='#'])").length;

  heading("time, µs").click();
  seen.fastest = top("time, µs");
  find("#next").click();
  seen.next = top("time, µs");
  heading("time, µs").click();
  seen.slowest = top("time, µs");

  enter("#search", "SHARED block=999", "input");
  seen.found = find("#count").value;
  enter("#search", "", "input");
  enter("#status", "wrong", "change");
  seen.variant = top("variant");
  find("#points tbody tr").click();
  seen.reason = find(".details .reason").textContent;
  seen.command = find(".details .command").textContent;
  seen.title = document.title;
  document.body.textContent = JSON.stringify(seen);
});
