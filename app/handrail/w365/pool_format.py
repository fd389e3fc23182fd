"""Pools as Microsoft Graph writes them. It is a beta API, so any member may be missing or null."""

from typing import Any

import msgspec

from handrail.domain.errors import HandrailError
from handrail.domain.pools import Assignment, Pool, PoolPlan
from handrail.domain.urls import require_secure

_TYPE = "@odata.type"


class _Wire(msgspec.Struct, rename="camel"):
    pass


class _Image(_Wire):
    image_id: str | None = None
    image_type: str | None = None
    os_locale: str | None = None


class _RegionGroup(_Wire):
    region_group: str | None = None
    regions: list[str] | None = None


class _Network(_Wire):
    geographic_location_type: str | None = None
    region_groups: list[_RegionGroup] | None = None


class _Billing(_Wire):
    billing_plan_id: str | None = None


class _Scaling(_Wire):
    minimum_count: int | None = None
    maximum_count: int | None = None


class _Capabilities(_Wire):
    enable_single_sign_on: bool | None = None


class _Usage(_Wire):
    active_sessions_count: int | None = None
    available_sessions_count: int | None = None


def _address(url: str) -> str:
    """Empty unless a token may be sent there."""
    try:
        return require_secure(url, "A pool's address")
    except HandrailError:
        return ""


class WirePool(_Wire):
    id: str
    display_name: str | None = None
    description: str | None = None
    cloud_pc_configuration: _Image | None = None
    network_configuration: _Network | None = None
    billing_configuration: _Billing | None = None
    scaling_policy: _Scaling | None = None
    capabilities: _Capabilities | None = None
    session_usage: _Usage | None = None
    pool_url: str | None = None
    pool_status: str | None = None

    def pool(self) -> Pool:
        image = self.cloud_pc_configuration or _Image()
        network = self.network_configuration or _Network()
        groups = network.region_groups or [_RegionGroup()]
        scaling = self.scaling_policy or _Scaling()
        usage = self.session_usage or _Usage()
        plan = PoolPlan(
            name=self.display_name or self.id,
            description=self.description or "",
            image=image.image_id or "",
            image_type=image.image_type or "gallery",
            locale=image.os_locale or "",
            geography=network.geographic_location_type or "",
            region_group=groups[0].region_group or "",
            regions=tuple(region for group in groups for region in group.regions or ()),
            billing_plan=(self.billing_configuration or _Billing()).billing_plan_id or "",
            single_sign_on=bool(self.capabilities and self.capabilities.enable_single_sign_on),
            minimum=scaling.minimum_count or 0,
            maximum=scaling.maximum_count or 1,
        )
        counts = usage.active_sessions_count, usage.available_sessions_count
        return Pool(self.id, plan, *counts, url=_address(self.pool_url or ""), status=self.pool_status or "")


class WireAssignment(_Wire):
    id: str
    user_principal_id: str | None = None
    service_principal_id: str | None = None

    def assignment(self) -> Assignment:
        return Assignment(self.id, self.user_principal_id or self.service_principal_id or "")


def creation(plan: PoolPlan) -> dict[str, Any]:
    return {
        _TYPE: "#microsoft.graph.cloudPcAgentPool",
        "displayName": plan.name,
        "description": plan.description,
        "cloudPcConfiguration": {
            "imageType": plan.image_type,
            "imageId": plan.image,
            "osLocale": plan.locale,
        },
        "networkConfiguration": {
            _TYPE: "#microsoft.graph.cloudPcMicrosoftHostedNetworkConfiguration",
            "geographicLocationType": plan.geography,
            "regionGroups": [{"regionGroup": plan.region_group or plan.geography, "regions": plan.regions}],
        },
        "billingConfiguration": {"billingType": "payAsYouGo", "billingPlanId": plan.billing_plan},
        "scalingPolicy": {"minimumCount": plan.minimum, "maximumCount": plan.maximum},
        "capabilities": {
            _TYPE: "#microsoft.graph.cloudPcAgentPoolCapabilityConfiguration",
            "enableSingleSignOn": plan.single_sign_on,
        },
    }


def change(old: PoolPlan, new: PoolPlan) -> dict[str, Any]:
    """Only the members that differ, so that another administrator's changes to the rest stay."""
    before = creation(old)
    return {name: value for name, value in creation(new).items() if name == _TYPE or value != before[name]}


def user_assignment(object_id: str) -> dict[str, Any]:
    return {_TYPE: "#microsoft.graph.cloudPcAgentPoolUserAssignment", "userPrincipalId": object_id}
