// Runs before a page's own scripts. It keeps every shadow root open, and defines a function that gives
// the page's HTML with each root's content where a reader sees it, or null if the page has no root.
(() => {
  const attachShadow = Element.prototype.attachShadow;
  Element.prototype.attachShadow = function (options) {
    return attachShadow.call(this, { ...options, mode: "open" });
  };

  globalThis.wmspiderFlatHtml = () => {
    // A document without a window, where copying an element runs none of its code.
    const inert = document.implementation.createHTMLDocument();
    let roots = 0;

    function copy(node, parent) {
      if (node.localName === "noscript") return;
      if (node instanceof HTMLSlotElement) {
        const assigned = node.assignedNodes();
        for (const child of assigned.length ? assigned : node.childNodes) copy(child, parent);
        return;
      }
      const twin = parent.appendChild(inert.importNode(node, false));
      if (!node.shadowRoot) {
        for (const child of node.childNodes) copy(child, twin);
        return;
      }
      roots += 1;
      const block = () => twin.appendChild(inert.createElement("div"));
      const shown = /^(inline|contents)/.test(getComputedStyle(node).display) ? twin : block();
      for (const child of node.shadowRoot.childNodes) copy(child, shown);
      // What has no slot now, such as a closed tab, is a click away.
      for (const child of node.children) if (!child.assignedSlot) copy(child, block());
    }

    const holder = inert.createElement("div");
    copy(document.documentElement, holder);
    return roots ? `<!DOCTYPE html>${holder.innerHTML}` : null;
  };
})();
