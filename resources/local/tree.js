// Describes what can be seen of one frame, as UI Automation would. Runs in an isolated world.
(() => {
  const MAX_TEXT = 256, MAX_NODES = 2000, deadline = performance.now() + 250;
  const TAGS = {
    BUTTON: "Button", SUMMARY: "Button", SELECT: "ComboBox", TEXTAREA: "Edit", IMG: "Image", OPTION: "ListItem",
    DIALOG: "Window", TR: "DataItem", FORM: "Group", IFRAME: "Pane", FRAME: "Pane", CANVAS: "Image",
  };
  const INPUTS = {
    button: "Button", submit: "Button", reset: "Button", image: "Button", file: "Button", color: "Button",
    checkbox: "CheckBox", radio: "RadioButton", range: "Slider",
  };
  const ARIA = {
    button: "Button", link: "Hyperlink", textbox: "Edit", searchbox: "Edit", checkbox: "CheckBox", switch: "CheckBox",
    radio: "RadioButton", combobox: "ComboBox", option: "ListItem", tab: "TabItem", menuitem: "MenuItem",
    menuitemcheckbox: "MenuItem", menuitemradio: "MenuItem", treeitem: "TreeItem", slider: "Slider", img: "Image",
    dialog: "Window", alertdialog: "Window", row: "DataItem", group: "Group", region: "Group",
  };
  const CONTAINERS = new Set(["Window", "DataItem", "Group", "Pane"]);
  let count = 0, truncated = false;

  const tidy = (text) => (text ?? "").slice(0, 4 * MAX_TEXT).replace(/\s+/g, " ").trim().slice(0, MAX_TEXT).toWellFormed();
  const pointer = (element) => element && getComputedStyle(element).cursor === "pointer";
  const inside = (node, ancestor) => {
    while (node && node !== ancestor) node = node.assignedSlot ?? node.parentNode ?? node.host;
    return !!node;
  };
  let focused = document.hasFocus() ? document.activeElement : null;
  while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;

  function roleOf(element) {
    const declared = ARIA[element.getAttribute("role")];
    if (declared) return declared;
    if (element.tagName === "INPUT") return INPUTS[element.type] ?? "Edit";
    if (element.tagName === "SELECT" && (element.multiple || element.size > 1)) return "Group";
    if (element.matches("a[href]")) return "Hyperlink";
    if (element.isContentEditable) return "Edit";
    if (TAGS[element.tagName]) return TAGS[element.tagName];
    // A label's click lands on its box, so it is described as that box.
    if (element.control?.matches("[type=checkbox], [type=radio]")) return roleOf(element.control);
    const clickable = pointer(element) && !pointer(element.parentElement) && element.textContent.length < 120;
    return clickable && !element.querySelector("a, button, input, select, textarea") ? "Button" : null;
  }

  function labelText(label) {
    const parts = [...label.childNodes].filter((node) => !node.matches?.("select, textarea"));
    return parts.map((node) => node.innerText ?? node.textContent).join(" ");
  }

  function nameOf(element, role) {
    const attribute = (name) => element.getAttribute(name);
    const shown = role !== "Edit" && role !== "ComboBox" && !CONTAINERS.has(role)
      && (element.tagName === "INPUT" ? role === "Button" && element.value : element.innerText ?? element.textContent);
    const declared = (attribute("aria-labelledby") ?? "").split(/\s+/)
      .map((id) => element.getRootNode().getElementById(id)?.textContent ?? "").join(" ").trim() || attribute("aria-label");
    // A page could label "Pay" as "Cancel" for assistive tools alone, so words on a control come first.
    const words = shown && /\p{L}{2}/u.test(shown) && !tidy(declared).includes(tidy(shown)) && shown;
    return [
      words, declared, [...(element.labels ?? [])].map(labelText).join(" "), shown, attribute("alt"),
      attribute("placeholder"), attribute("title"), !CONTAINERS.has(role) && element.querySelector("img[alt]")?.alt,
      element.type === "submit" && "Submit",
    ].map((text) => tidy(text || "")).find(Boolean) ?? "";
  }

  function valueOf(element, role) {
    if (element.type === "password") return null;
    if (role === "CheckBox" || role === "RadioButton")
      return ((element.control ?? element).checked ?? element.ariaChecked === "true") ? "checked" : "unchecked";
    if (element.tagName === "SELECT") return tidy(element.selectedOptions[0]?.label);
    if (role === "Hyperlink") return tidy(element.getAttribute("href") && String(element.href));
    if (["Edit", "Slider", "ComboBox"].includes(role)) return tidy(String(element.value ?? element.innerText));
    return null;
  }

  // The part of `rect` that is on screen, or null if none of it is or something else lies on top.
  function visibleBox(rect, element) {
    const x = Math.max(0, rect.left), y = Math.max(0, rect.top);
    const width = Math.min(innerWidth, rect.right) - x, height = Math.min(innerHeight, rect.bottom) - y;
    if (width < 1 || height < 1) return null;
    const onTop = ([across, down]) =>
      inside(element.getRootNode().elementFromPoint(x + width * across, y + height * down), element);
    if (![[0.5, 0.5], [0.1, 0.2], [0.9, 0.2], [0.1, 0.8], [0.9, 0.8]].some(onTop)) return null;
    return { x: Math.round(x), y: Math.round(y), width: Math.round(width), height: Math.round(height) };
  }

  function describeText(text) {
    const parent = text.parentElement ?? text.parentNode.host;
    if (!text.data.trim()) return [];
    const range = new Range();
    range.selectNode(text);
    const box = visibleBox(range.getBoundingClientRect(), parent);
    if (box) count++;
    return box ? [{ role: "Text", name: tidy(text.data), ...box }] : [];
  }

  function describeChildren(element) {
    const assigned = element.assignedNodes?.() ?? [];
    const nodes = [];
    for (const child of assigned.length ? assigned : (element.shadowRoot ?? element).childNodes) {
      truncated ||= count >= MAX_NODES || performance.now() > deadline;
      if (truncated) break;
      if (child.nodeType === Node.TEXT_NODE) nodes.push(...describeText(child));
      else if (child.nodeType === Node.ELEMENT_NODE) nodes.push(...describe(child));
    }
    return nodes;
  }

  function describe(element) {
    const rect = element.getBoundingClientRect();
    if (!rect.width && !rect.height && getComputedStyle(element).display === "none") return [];
    const offScreen = rect.top > innerHeight || rect.bottom < 0;
    // Long tables and articles are mostly out of sight, and are not worth walking.
    if (offScreen && element.matches("tr, p, li, pre, svg") && !element.contains(focused)) return [];
    const role = !offScreen && roleOf(element);
    const box = role && visibleBox(rect, element);
    if (!box) return describeChildren(element);
    count++;
    const node = {
      role, name: nameOf(element, role), value: valueOf(element, role), automationId: tidy(element.getAttribute("id")),
      isInteractive: !CONTAINERS.has(role) && role !== "Image", isPassword: element.type === "password",
      focused: element === focused || (element.tagName === "LABEL" && element.control === focused), ...box,
    };
    if (role === "Pane") {
      const index = Array.from({ length: window.length }, (_, i) => window[i]).indexOf(element.contentWindow);
      const [x, y] = [rect.left + element.clientLeft, rect.top + element.clientTop].map(Math.round);
      node.frame = { index, x, y, width: element.clientWidth, height: element.clientHeight };
      node.focused = false;
    } else if (element.matches("select:open")) {
      const rows = [...element.querySelectorAll("option, optgroup")].filter((row) => !row.hidden);
      node.options = rows.map((row) => tidy(row.label));
    } else if (CONTAINERS.has(role)) {
      node.children = describeChildren(element);
    } else if (element.querySelector("a[href], button, input, select, textarea")) {
      node.children = describeChildren(element).filter((child) => child.isInteractive);
    }
    return [node];
  }

  const children = describeChildren(document.documentElement);
  return { role: "Document", name: tidy(document.title), x: 0, y: 0, width: innerWidth, height: innerHeight, truncated, children };
})()
