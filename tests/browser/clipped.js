// The texts on the page that are cut off: by an element that hides its overflow, by a chart's edge or by the window's.
() => {
  const SLACK = 2;  // pixels
  const MADE_TO_SCROLL = 'pre, .katex, .rk-tree, .rk-avm, [data-testid="stDataFrame"], #js-plotly-tester, textarea';
  const cut = [];
  const shown = element => element.checkVisibility({opacityProperty: true, visibilityProperty: true});

  function isCut(box, element) {
    const sideways = frame => box.left < frame.left - SLACK || box.right > frame.right + SLACK;
    const leading = box.height / 4;
    const upright = frame => box.top + leading < frame.top - SLACK || box.bottom - leading > frame.bottom + SLACK;
    let scrolls = false;
    for (let above = element; above !== document.body; above = above.parentElement) {
      const style = getComputedStyle(above), frame = above.getBoundingClientRect();
      if (above.matches('g.overplot *') && above.getAttribute('clip-path') && above.matches('.plot, .xy')) {
        const area = above.closest('.js-plotly-plot').querySelector('.nsewdrag').getBoundingClientRect();
        if (sideways(area) || upright(area)) return true;
      }
      if (style.display === 'inline' && !above.matches('svg') || style.display === 'contents') continue;
      if (style.overflowX !== 'visible' && Math.min(frame.width, frame.height) <= 1) return false;  // for screen readers
      if (style.overflowX !== 'visible' && sideways(frame)) return true;
      scrolls ||= /auto|scroll/.test(style.overflowY);
      if (!scrolls && style.overflowY !== 'visible' && upright(frame)) return true;
      if (style.position === 'fixed') break;
    }
    return sideways({left: 0, right: innerWidth});
  }

  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), range = document.createRange();
  while (texts.nextNode()) {
    const node = texts.currentNode, element = node.parentElement;
    if (!node.data.trim() || !shown(element) || element.closest(MADE_TO_SCROLL)) continue;
    if (element.closest('[data-testid="stSidebar"][aria-expanded="false"], [aria-hidden="true"]:not(svg)')) continue;
    range.setStart(node, node.data.search(/\S/));
    range.setEnd(node, node.data.trimEnd().length);
    if ([...range.getClientRects()].some(box => box.width > 1 && isCut(box, element))) cut.push(node.data.trim());
  }
  for (const input of document.querySelectorAll('input[type=number], input[role=combobox]')) {
    if (shown(input) && input.scrollWidth > input.clientWidth + SLACK) cut.push(input.value);
  }
  return cut;
}
