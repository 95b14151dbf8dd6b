// Lists what would make the page hard to use, one fault a line.
(async () => {
  await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  const faults = new Set();
  const fault = (element, text) => faults.add(`${element.cloneNode().outerHTML.slice(0, 80)} ${text}`);
  const all = (selector) => [...document.querySelectorAll(selector)].filter((element) => element.checkVisibility());

  if (document.documentElement.scrollWidth > innerWidth) faults.add(`the page is ${document.documentElement.scrollWidth} px wide`);
  if (document.scripts.length > 1) faults.add("some text has become a script");
  if (/\b(undefined|NaN)\b|\[object |[-−]0\.0+\b(?!\.)/.test(document.body.innerText)) faults.add(`the text has ${RegExp.lastMatch}`);

  for (const control of all("button, input, select, summary, nav a, .graph a, .origin a")) {
    if (!(control.ariaLabel || control.labels?.length || control.matches(":not(select)") && control.textContent.trim())) fault(control, "has no name");
    if (innerWidth < 760 && control.getBoundingClientRect().height < 43.5) fault(control, "is too low for a finger");
  }

  const pixel = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminance = (colours) => {
    for (pixel.fillStyle of colours) pixel.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...pixel.getImageData(0, 0, 1, 1).data].map((c) => (c < 11 ? c / 3294.6 : ((c / 255 + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (element) => (element ? [...behind(element.parentElement), getComputedStyle(element).backgroundColor] : ["white"]);
  for (const element of all(".badge, .primary, .mistake, .notice, .notice code, .tile b, a, small")) {
    const pair = [luminance(behind(element)), luminance([getComputedStyle(element).color])];
    const contrast = Math.max(...pair) / Math.min(...pair);
    if (contrast < 4.5) fault(element, `has a contrast of ${contrast.toFixed(1)}`);
  }
  return [...faults].join("\n");
})();
