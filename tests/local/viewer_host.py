"""A host page for the viewer script, in a real webview, with as tight a policy as the app's."""

import json

from PySide6.QtCore import QUrl
from PySide6.QtWebEngineWidgets import QWebEngineView

PAGE = """<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; script-src {origin} 'nonce-n'; frame-src {origin}; style-src 'unsafe-inline'">
<body style="margin: 0; background: rgb(0, 0, 255)"><div id="box" style="width: 720px; height: 650px"></div>
<script src="{sdk}/screenshare-embed.js"></script>
<script nonce="n">
  const viewer = new ScreenShareViewer({{container: box, ...{options}}});
  for (const event of ["statusChanged", "error"]) viewer.on(event, (what) => document.title += " " + what);
  document.title = "seen";
  viewer.connect({token});
</script>"""


class ViewerHost(QWebEngineView):
    """Shows the screen at half size, with a margin of 100 pixels above and below."""

    def __init__(self, address, options, token=None):
        super().__init__()
        values = {"options": json.dumps(options), "token": json.dumps(token or address.token)}
        self.setHtml(
            PAGE.format(origin=address.base_url, sdk=address.sdk_url, **values), QUrl("http://localhost/")
        )
        self.resize(720, 650)
        self.show()

    @property
    def seen(self):
        return self.title().split()[1:]

    def tell(self, call):
        self.page().runJavaScript(f"viewer.{call}")

    def colour(self, x=360, y=400):
        """Which of red, green and blue are lit at a point."""
        return tuple(int(part > 127) for part in self.grab().toImage().pixelColor(x, y).getRgb()[:3])
