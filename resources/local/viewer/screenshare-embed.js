// The local computer's viewer, with the interface of Windows 365's ScreenShareViewer.
// The iframe does all the networking, so a host page needs this origin only in script-src and frame-src.
(() => {
  const SCRIPT_FOLDER = new URL(".", document.currentScript.src).href;
  const IFRAME_TIMEOUT_MS = 10000;

  window.ScreenShareViewer = class {
    #container; #computer; #interactive; #page; #frame; #port; #timer;
    #listeners = { statusChanged: new Set(), error: new Set() };
    #used = false;

    constructor({ container, mode = "interactive", computerUrl, viewerUrl, baseUrl, computerId } = {}) {
      if (!container) throw new Error("container is required");
      if (computerUrl && !viewerUrl) throw new Error("viewerUrl is required");
      if (!computerUrl && !(baseUrl && computerId)) throw new Error("computerUrl, or baseUrl and computerId, is required");
      this.#container = container;
      this.#interactive = mode !== "viewOnly";
      this.#computer = computerUrl ? new URL(computerUrl).pathname.split("/").pop() : computerId;
      this.#page = new URL("embed.html", viewerUrl ? viewerUrl.replace(/\/*$/, "/") : SCRIPT_FOLDER);
    }

    on(event, listener) { this.#listeners[event]?.add(listener); }
    off(event, listener) { this.#listeners[event]?.delete(listener); }

    // Resolves when the iframe is ready, which is before the first picture.
    connect(token) {
      if (this.#used) return Promise.reject(new Error("A viewer connects only once"));
      this.#used = true;
      this.#emit("statusChanged", "connecting", "");
      const frame = (this.#frame = document.createElement("iframe"));
      frame.title = "Live screen";
      Object.assign(frame.style, { display: "block", width: "100%", height: "100%", border: "0", colorScheme: "light" });
      frame.src = this.#page;
      const { port1, port2 } = new MessageChannel();
      this.#port = port1;
      const hello = { token, computer: this.#computer, interactive: this.#interactive };
      frame.addEventListener("load", () => frame.contentWindow.postMessage(hello, this.#page.origin, [port2]), { once: true });
      this.#container.append(frame);
      return new Promise((resolve, reject) => {
        this.#timer = setTimeout(() => {
          this.#emit("error", "IFRAME_LOAD_FAILED", "The viewer did not load.");
          reject(new Error("IFRAME_LOAD_FAILED"));
        }, IFRAME_TIMEOUT_MS);
        port1.onmessage = ({ data }) => {
          clearTimeout(this.#timer);
          resolve();
          if (data.state === "controlling") frame.focus();
          if (data.state) this.#emit("statusChanged", data.state, "");
          if (data.error) this.#emit("error", data.error, data.message);
        };
      });
    }

    takeControl() {
      if (this.#interactive) this.#port?.postMessage("take");
      else this.#emit("error", "MODE_RESTRICTED", "This viewer can only watch.");
    }

    releaseControl() { this.#port?.postMessage("release"); }

    // The token is needed only to connect, and it lasts as long as the local computer does.
    updateToken() {}

    stop() {
      this.#used = true;
      if (!this.#frame) return;
      clearTimeout(this.#timer);
      this.#port.close();
      this.#frame.remove();
      this.#frame = this.#port = undefined;
      this.#emit("statusChanged", "disconnected", "");
    }

    #emit(event, ...values) {
      for (const listener of [...this.#listeners[event]]) listener(...values);
    }
  };
})();
