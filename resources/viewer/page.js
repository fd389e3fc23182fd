// Hosts one ScreenShareViewer. Orders come in and status goes out; nothing is decided here.
(() => {
  const [screen, shield, banner, notice] = ["screen", "shield", "banner", "notice"].map((id) =>
    document.getElementById(id),
  );
  let viewer, report, inControl = false;

  function loadScript(url) {
    return new Promise((onload, onerror) => {
      document.head.append(Object.assign(document.createElement("script"), { src: url, onload, onerror }));
    });
  }

  async function connect({ script_url, options, token }) {
    let fault = "SCRIPT_FAILED";
    try {
      await loadScript(script_url);
      fault = "SCRIPT_UNFIT";
      // Always interactive, since a change of mode means a new connection. `inert` is what keeps input out.
      viewer = new ScreenShareViewer({ ...options, container: screen, mode: "interactive" });
      viewer.on("statusChanged", (state) => report("status", String(state)));
      viewer.on("error", (code) => report("error", String(code)));
      fault = "NO_ANSWER";
      await viewer.connect(token);
    } catch {
      report("error", fault);
    }
  }

  function control({ on }) {
    inControl = on;
    screen.inert = !on;
    document.body.classList.toggle("in-control", on);
    if (on) return viewer.takeControl();
    shield.focus();
    viewer.releaseControl();
  }

  function stop() {
    inControl = false;
    screen.inert = true;
    document.body.classList.remove("in-control");
    const stopping = viewer;
    viewer = undefined;
    stopping?.stop();
  }

  const orders = {
    connect,
    control,
    stop,
    token: ({ token }) => viewer.updateToken(token),
    say: ({ text }) => (banner.textContent = text),
    require_h264({ text }) {
      const codecs = window.RTCRtpReceiver?.getCapabilities("video").codecs ?? [];
      if (!codecs.some(({ mimeType }) => mimeType === "video/H264")) notice.textContent = text;
    },
  };
  window.obey = (order) => void orders[order.do](order);

  addEventListener("pagehide", stop);
  // A frame can focus itself even when it is inert.
  addEventListener("blur", () => setTimeout(() => inControl || document.activeElement === shield || shield.focus()));
  window.navigation?.addEventListener("navigate", (event) => event.destination.url !== location.href && event.preventDefault());

  if (window.qt?.webChannelTransport && location.port === "") {
    new QWebChannel(qt.webChannelTransport, ({ objects: { bridge } }) => {
      bridge.ordered.connect((json) => obey(JSON.parse(json)));
      report = bridge.report;
      report("ready", "");
    });
  } else {
    // In its own window. Each report waits for the last, to keep their order.
    let sent = Promise.resolve();
    report = (...news) => {
      sent = sent.then(() => fetch("report", { method: "POST", body: JSON.stringify(news) })).catch(() => {});
    };
    report("ready", "");
  }
})();
