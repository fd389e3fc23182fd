"""A strict Microsoft Graph on loopback, with the Cloud PC pool API only.

    with GraphServer() as graph:                 # give a process graph.environment()
        pool = graph.add("Invoices")             # the stored JSON, which a test may change
        graph.fail(429, headers={"Retry-After": "1"})   # the next request
        ...
        assert graph.writes == [...] and not graph.violations

Lists come in pages of `page_size`. `rights` is "write", "read" or "".
"""

import uuid

from aiohttp import web

from tests.servers.w365 import Loopback, json_response

BASE = "/beta/deviceManagement/virtualEndpoint/cloudPcPools"
PLAN = "99999999-0000-4000-8000-999999999999"
TYPE = "@odata.type"
POOL_TYPE = "#microsoft.graph.cloudPcAgentPool"
NETWORK_TYPE = "#microsoft.graph.cloudPcMicrosoftHostedNetworkConfiguration"
CAPABILITIES_TYPE = "#microsoft.graph.cloudPcAgentPoolCapabilityConfiguration"
ASSIGNMENT_TYPE = "#microsoft.graph.cloudPcAgentPoolUserAssignment"
# A type, a literal value, or the same for each member or item.
POOL = {
    TYPE: POOL_TYPE,
    "displayName": str,
    "description": str,
    "cloudPcConfiguration": {"imageType": str, "imageId": str, "osLocale": str},
    "networkConfiguration": {
        TYPE: NETWORK_TYPE,
        "geographicLocationType": str,
        "regionGroups": [{"regionGroup": str, "regions": [str]}],
    },
    "billingConfiguration": {"billingType": "payAsYouGo", "billingPlanId": str},
    "scalingPolicy": {"minimumCount": int, "maximumCount": int},
    "capabilities": {TYPE: CAPABILITIES_TYPE, "enableSingleSignOn": bool},
}


def conforms(value, shape):
    if isinstance(shape, dict):
        return value.keys() == shape.keys() and all(conforms(value[name], shape[name]) for name in shape)
    if isinstance(shape, list):
        return bool(value) and all(conforms(item, shape[0]) for item in value)
    return type(value) is shape if isinstance(shape, type) else value == shape


class Refusal(Exception):
    def __init__(self, status, code, message, headers=None):
        self.response = json_response({"error": {"code": code, "message": message}}, status)
        self.response.headers.update(headers or {})


class GraphServer(Loopback):
    def __init__(self, token="graph-test-token"):
        self.token = token
        self.accepts = lambda token: token == self.token
        self.rights = "write"
        self.page_size = 2
        self.next_link = None  # in place of the true one
        self.creates_silently = False  # 201 with no body
        self.pools, self.assignments = {}, {}
        self.requests, self.writes, self.violations = [], [], []
        self._faults = []

    @property
    def graph_url(self):
        return f"{self.url}/beta"

    def environment(self):
        return {"HANDRAIL_GRAPH_URL": self.graph_url, "HANDRAIL_GRAPH_TOKEN": self.token}

    def add(self, name, *, in_use=1, free=3, address="https://westus2.sessions.example", **members):
        pool = {
            TYPE: POOL_TYPE,
            "displayName": name,
            "description": None,
            "cloudPcConfiguration": {"imageType": "gallery", "imageId": "win11", "osLocale": "en-US"},
            "networkConfiguration": {
                TYPE: NETWORK_TYPE,
                "geographicLocationType": "usWest",
                "regionGroups": [{"regionGroup": "usWest", "regions": ["westus2"]}],
            },
            "billingConfiguration": {"billingType": "payAsYouGo", "billingPlanId": PLAN},
            "scalingPolicy": {"minimumCount": 1, "maximumCount": 4},
            "capabilities": {TYPE: CAPABILITIES_TYPE, "enableSingleSignOn": True},
            "sessionUsage": {"activeSessionsCount": in_use, "availableSessionsCount": free},
            "poolUrl": address and f"{address}/sessions",
        }
        return self._keep(pool | members)

    def fail(self, status, message="A fault.", *, times=1, headers=None):
        self._faults += [(status, "Fault", message, headers)] * times

    def routes(self):
        handlers = [
            ("GET", "", lambda request, _: self._page(request, self.pools)),
            ("POST", "", self._create),
            ("PATCH", "/{pool}", self._update),
            ("DELETE", "/{pool}", lambda request, _: self._remove(self.pools, request.match_info["pool"])),
            ("GET", "/{pool}/assignments", lambda request, _: self._page(request, self._assigned(request))),
            ("POST", "/{pool}/assignments", self._assign),
            ("DELETE", "/{pool}/assignments/{id}", self._unassign),
        ]
        return [web.route(method, BASE + path, self._guarded(work)) for method, path, work in handlers]

    def _guarded(self, work):
        async def handle(request):
            self.requests.append(request.method)
            try:
                self._admit(request)
                body = await request.json() if request.can_read_body else None
                self._require(body is None or request.content_type == "application/json", "Content-Type")
                response = work(request, body)
            except Refusal as refusal:
                return refusal.response
            if request.method != "GET":
                self.writes.append((request.method, body))
            return response

        return handle

    def _admit(self, request):
        if not self.accepts(request.headers.get("Authorization", "").removeprefix("Bearer ")):
            raise Refusal(401, "InvalidAuthenticationToken", "Access token validation failure.")
        if self.rights not in (("read", "write") if request.method == "GET" else ("write",)):
            raise Refusal(403, "accessDenied", "Access is denied to the requested resource.")
        if self._faults:
            raise Refusal(*self._faults.pop(0))
        if "pool" in request.match_info and request.match_info["pool"] not in self.pools:
            raise Refusal(404, "NotFound", "The pool does not exist.")

    def _require(self, condition, rule):
        if not condition:
            self.violations.append(rule)
            raise Refusal(400, "BadRequest", rule)

    def _page(self, request, items):
        start = int(request.query.get("$skiptoken", 0))
        end = start + self.page_size
        page = {"value": list(items.values())[start:end]}
        if end < len(items):
            page["@odata.nextLink"] = self.next_link or f"{self.url}{request.path}?$skiptoken={end}"
        return json_response(page)

    def _keep(self, pool):
        pool.setdefault("id", str(uuid.uuid4()))
        self.pools[pool["id"]], self.assignments[pool["id"]] = pool, {}
        return pool

    def _judge(self, body, required):
        self._require(required <= body.keys() <= POOL.keys(), "the pool's members")
        self._require(all(conforms(value, POOL[name]) for name, value in body.items()), "their shapes")
        self._require(0 < len(body.get("displayName", "-")) <= 60, "displayName")
        self._require(len(body.get("description", "")) <= 512, "description")
        if scaling := body.get("scalingPolicy"):
            least, most = scaling["minimumCount"], scaling["maximumCount"]
            self._require(0 <= least <= most <= 900 and most, "scalingPolicy")
        if any(pool["displayName"] == body.get("displayName") for pool in self.pools.values()):
            raise Refusal(409, "Conflict", "A pool with this display name already exists.")

    def _create(self, _, body):
        self._judge(body, POOL.keys() - {"description"})
        pool = self._keep(dict(body))
        return web.Response(status=201) if self.creates_silently else json_response(pool, 201)

    def _update(self, request, body):
        self._judge(body, {TYPE})
        self._require("networkConfiguration" not in body, "the network cannot change")
        self.pools[request.match_info["pool"]].update(body)
        return web.Response(status=204)

    def _assigned(self, request):
        return self.assignments[request.match_info["pool"]]

    def _assign(self, request, body):
        self._require(conforms(body, {TYPE: ASSIGNMENT_TYPE, "userPrincipalId": str}), "an assignment")
        assignment = body | {"id": str(uuid.uuid4())}
        self._assigned(request)[assignment["id"]] = assignment
        return json_response(assignment, 201)

    def _unassign(self, request, _):
        return self._remove(self._assigned(request), request.match_info["id"])

    def _remove(self, items, key):
        if items.pop(key, None) is None:
            raise Refusal(404, "NotFound", "It does not exist.")
        return web.Response(status=204)
