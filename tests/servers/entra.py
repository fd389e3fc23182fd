"""A strict Microsoft Entra on loopback, over TLS, with a managed identity endpoint.

    with EntraServer(tmp_path) as entra:
        monkeypatch.setenv("SSL_CERT_FILE", entra.authority_file)
        tokens = sign_in(entra.tenant(sign_in="secret"), secret=SECRET, prompt=print)

`grants` records each token request's form. Its tokens are unsigned JWTs; `claims` reads them.
"""

import base64
import hashlib
import ipaddress
import itertools
import json
import ssl
import time
from datetime import UTC, datetime, timedelta
from functools import cache

from aiohttp import web
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from cryptography.hazmat.primitives.serialization import pkcs12

from handrail.settings.model import Tenant
from tests.servers.loopback import Loopback, json_response

TENANT, CLIENT, AGENT, AGENT_USER, PERSON = (f"{n * 8}-0000-4000-8000-{n * 12}" for n in "12345")
SECRET = "the-client-secret"
REVIEWER = "reviewer@contoso.example"
AGENT_NAME = "invoice-agent@contoso.example"
EXCHANGE = "api://AzureADTokenExchange"
JWT_BEARER = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"


def _encode(raw):
    return base64.urlsafe_b64encode(raw).decode().rstrip("=")


def _decode(text):
    return base64.urlsafe_b64decode(text + "==")


def jwt(**payload):
    return ".".join(_encode(json.dumps(part).encode()) for part in ({"alg": "none"}, payload, "unsigned"))


def claims(token):
    return json.loads(_decode(token.split(".")[1]))


@cache
def _identity():
    """One self-signed certificate, which serves both the server and the app."""
    key = rsa.generate_private_key(65537, 2048)
    name, now = x509.Name.from_rfc4514_string("CN=Loopback authority"), datetime.now(UTC)
    address = x509.IPAddress(ipaddress.ip_address("127.0.0.1"))
    builder = x509.CertificateBuilder(
        name, name, key.public_key(), x509.random_serial_number(), now - timedelta(1), now + timedelta(1)
    )
    return key, builder.add_extension(x509.SubjectAlternativeName([address]), False).sign(
        key, hashes.SHA256()
    )


def _refuse(error, description):
    body = json.dumps({"error": error, "error_description": f"{description}\r\nTrace ID: 1"})
    return web.HTTPBadRequest(text=body, content_type="application/json")


class EntraServer(Loopback):
    def __init__(self, folder):
        key, certificate = _identity()
        public = certificate.public_bytes(serialization.Encoding.PEM)
        private = key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        locked = serialization.BestAvailableEncryption(SECRET.encode())
        files = {
            "authority.pem": public,
            "app.pem": private + public,
            "app.pfx": pkcs12.serialize_key_and_certificates(b"app", key, certificate, None, locked),
        }
        for name, content in files.items():
            (folder / name).write_bytes(content)
        self.authority_file, self.pem, self.pfx = (str(folder / name) for name in files)
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(self.pem)
        self.grants = []
        self.lifetime = 3600
        self.outage = None  # an HTTP status for every token request
        self.code_entered = True
        self._serial = itertools.count()
        self._issued = set()
        self._login = {}

    def tenant(self, **settings):
        return Tenant(**{"authority": self.url, "tenant_id": TENANT, "client_id": CLIENT} | settings)

    def routes(self):
        return [
            web.get(f"/{TENANT}/v2.0/.well-known/openid-configuration", self._configuration),
            web.get(f"/{TENANT}/oauth2/v2.0/authorize", self._authorize),
            web.post(f"/{TENANT}/oauth2/v2.0/devicecode", self._device_code),
            web.post(f"/{TENANT}/oauth2/v2.0/token", self._token),
            web.get("/managed", self._managed),
        ]

    async def _configuration(self, _):
        base = f"{self.url}/{TENANT}/oauth2/v2.0"
        paths = {"authorization": "authorize", "token": "token", "device_authorization": "devicecode"}
        endpoints = {f"{name}_endpoint": f"{base}/{path}" for name, path in paths.items()}
        return json_response(endpoints | {"issuer": f"{self.url}/{TENANT}/v2.0"})

    async def _authorize(self, request):
        """Returns what the page would post back, as if the person had signed in."""
        self._login = dict(request.query)
        return json_response({"code": "one-use-code", "state": request.query["state"]})

    async def _device_code(self, request):
        self._login = dict(await request.post())
        codes = {"user_code": "WXYZ-1234", "device_code": "device", "expires_in": 60, "interval": 1}
        return json_response(codes | {"verification_uri": f"{self.url}/device", "message": "Sign in."})

    def _issue(self, audience, **more):
        token = jwt(aud=audience, exp=int(time.time()) + self.lifetime, uti=next(self._serial), **more)
        self._issued.add(token)
        return {"token_type": "Bearer", "access_token": token, "expires_in": self.lifetime}

    async def _managed(self, request):
        if request.headers.get("X-IDENTITY-HEADER") != SECRET:
            raise web.HTTPUnauthorized()
        audience = request.query["resource"]
        issued = self._issue(audience, appid=request.query.get("client_id", "managed"))
        return json_response(issued | {"expires_on": int(time.time()) + self.lifetime, "resource": audience})

    def _is_exchange(self, token, **expected):
        return token in self._issued and claims(token).items() >= (expected | {"aud": EXCHANGE}).items()

    def _authenticate(self, form):
        assertion = form.get("client_assertion")
        if assertion and form["client_assertion_type"] != JWT_BEARER:
            proven = False
        elif form["client_id"] == AGENT:
            proven = self._is_exchange(assertion, appid=CLIENT, path=AGENT)
        elif assertion and not (proven := self._is_exchange(assertion, appid="managed")):
            signed, _, signature = assertion.rpartition(".")
            pss = json.loads(_decode(signed.split(".")[0]))["alg"] == "PS256"
            scheme = padding.PSS(padding.MGF1(hashes.SHA256()), 32) if pss else padding.PKCS1v15()
            _identity()[0].public_key().verify(_decode(signature), signed.encode(), scheme, hashes.SHA256())
            proven = True
        elif not assertion:
            proven = form.get("client_secret") == SECRET
        if not proven:
            raise _refuse("invalid_client", "AADSTS7000215: Invalid client secret.")

    async def _token(self, request):
        form = dict(await request.post())
        self.grants.append(form)
        if self.outage:
            return web.Response(status=self.outage, headers={"Location": f"{self.url}/elsewhere"})
        if form["client_id"] not in (CLIENT, AGENT):
            raise _refuse("unauthorized_client", "AADSTS700016: The application was not found.")
        scopes = (form.get("scope") or self._login["scope"]).split()
        (audience,) = (scope.removesuffix("/.default") for scope in scopes if scope.endswith("/.default"))
        app = form["client_id"]
        match form["grant_type"].rpartition(":")[2]:
            case "client_credentials":
                self._authenticate(form)
                return json_response(self._issue(audience, appid=app, path=form.get("fmi_path")))
            case "user_fic":
                self._authenticate(form)
                named = form.get("user_id") == AGENT_USER or form.get("username") == AGENT_NAME
                if named and self._is_exchange(form["user_federated_identity_credential"], appid=AGENT):
                    return json_response(self._issue(audience, appid=app, oid=AGENT_USER, upn=AGENT_NAME))
            case "device_code" if not self.code_entered:
                raise _refuse("authorization_pending", "AADSTS70016: Pending.")
            case "device_code":
                return self._person(audience)
            case "refresh_token" if form["refresh_token"] == "refresh":
                return self._person(audience)
            case "authorization_code":
                challenge = _encode(hashlib.sha256(form["code_verifier"].encode()).digest())
                if form["code"] == "one-use-code" and challenge == self._login["code_challenge"]:
                    return self._person(audience, nonce=self._login["nonce"])
        raise _refuse("invalid_grant", "AADSTS50034: The grant is not valid.")

    def _person(self, audience, **more):
        now = int(time.time())
        who = {"sub": PERSON, "oid": PERSON, "tid": TENANT, "preferred_username": REVIEWER}
        id_token = jwt(iss=f"{self.url}/{TENANT}/v2.0", aud=CLIENT, iat=now, exp=now + 3600, **who, **more)
        account = _encode(json.dumps({"uid": PERSON, "utid": TENANT}).encode())
        extras = {"id_token": id_token, "refresh_token": "refresh", "client_info": account}
        return json_response(self._issue(audience, appid=CLIENT, oid=PERSON, upn=REVIEWER) | extras)
