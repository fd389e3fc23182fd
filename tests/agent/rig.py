"""An agent, its store and its model, driven turn by turn as the engine drives them."""

import io
import time
from functools import cache

from azure.core.credentials import AccessToken
from PIL import Image

from handrail.agent.operator import Operator
from handrail.domain.pixels import decode
from handrail.domain.ports import CallResult, Turn
from handrail.domain.screen import Size
from handrail.settings.model import Profile

SCREEN = Size(320, 200)


@cache
def picture(shade=0, size=SCREEN):
    png = io.BytesIO()
    Image.new("RGB", (size.width, size.height), (shade % 256, shade // 256, 0)).save(png, "PNG")
    return decode(png.getvalue())


class Store:
    def __init__(self):
        self.pngs, self.checkpoints, self.files = {}, {}, []

    def png(self, frame_hash):
        return self.pngs[frame_hash]

    def file(self, key):
        return self.pngs[key]

    def save_checkpoint(self, name, text):
        text.encode()  # as a database would
        self.checkpoints[name] = text

    def load_checkpoint(self, name):
        return self.checkpoints.get(name)

    def add_upload(self, file_id):
        self.files.append(file_id)

    def uploads(self):
        return self.files


class Credential:
    def __init__(self, token):
        self.token, self.scopes, self.closed = token, [], False

    async def get_token(self, *scopes, **_):
        self.scopes += scopes
        return AccessToken(self.token, int(time.time()) + 3600)

    async def close(self):
        self.closed = True


class Rig:
    def __init__(self, model, /, *, screen=SCREEN, tools=(), key=None, **profile):
        self.model, self.screen, self.tools = model, screen, tools
        provider = profile.get("provider", "openai")
        project = f"{model.origin}/api/projects/finance"
        endpoint = {"openai": model.url, "azure": model.origin}.get(provider, project)
        self.profile = Profile(**{"endpoint": endpoint} | profile)
        self.key = model.key if key is None else key
        self.store, self.progress, self.credentials = Store(), [], []
        self.operator = self._operator()

    def _operator(self):
        return Operator(self.profile, self.store, api_key=self.key, credential=self._sign_in)

    def _sign_in(self):
        self.credentials.append(Credential(self.model.key))
        return self.credentials[-1]

    async def restart(self):
        await self.operator.close(ended=False)
        self.operator = self._operator()

    def frame(self, shade):
        shown = picture(shade, self.screen)
        self.store.pngs[shown.frame.hash] = shown.png
        return shown.frame

    async def send(self, turn):
        return await self.operator.respond(turn, self.tools, self.progress.append)

    async def start(self, *messages):
        return await self.send(Turn(self.screen, messages=messages or ("Pay.",), frame=self.frame(0)))

    async def answer(self, reply, *messages, shade=1, ticked=True, secrets=()):
        results = tuple(
            CallResult(call, call.checks if ticked else (), f"output of {call.call_id}")
            for call in reply.calls
        )
        return await self.send(
            Turn(self.screen, reply.checkpoint, results, messages, self.frame(shade), secrets=secrets)
        )
