"""`handrail pools`: pool administration from the command line."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

import msgspec
import typer
from msgspec.structs import asdict, replace

from handrail.domain.errors import HandrailError
from handrail.domain.pools import Assignment, Pool, PoolPlan
from handrail.domain.wording import excerpt

if TYPE_CHECKING:
    from handrail.w365.pools import GraphPools

app = typer.Typer(help="Manage pools of Cloud PCs, through Microsoft Graph.", no_args_is_help=True)

T = TypeVar("T")
_NEW = PoolPlan()
_WIDEST = 600

Which = Annotated[str, typer.Argument(metavar="POOL", help="The pool's name or id.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
_DESCRIPTION = typer.Option(help="What the pool is for.")
_IMAGE = typer.Option(help="The image's id.")
_IMAGE_TYPE = typer.Option(help="Where the image comes from.")
_LOCALE = typer.Option(help="Windows' language and region, such as en-US.")
_BILLING_PLAN = typer.Option(help="The id of a pay-as-you-go billing plan.")
_SINGLE_SIGN_ON = typer.Option("--sso/--no-sso", help="Single sign-on.")
_MINIMUM = typer.Option("--min", help="The fewest Cloud PCs.")
_MAXIMUM = typer.Option("--max", help="The most Cloud PCs.")


def _with_graph(operation: Callable[["GraphPools"], Awaitable[T]]) -> T:
    import asyncio

    from handrail.cli.wiring.accounts import Accounts
    from handrail.settings.home import home_folder
    from handrail.settings.store import SettingsStore

    async def work() -> T:
        async with Accounts(SettingsStore(home_folder())).pools() as graph:
            return await operation(graph)

    return asyncio.run(work())


def _plain(pool: Pool) -> dict[str, Any]:
    state = {"state": pool.state, "in_use": pool.in_use, "free": pool.free, "url": pool.url}
    return {"id": pool.id, **asdict(pool.plan), **state}


def _answer(as_json: bool, value: object, text: str) -> None:
    typer.echo(msgspec.json.format(msgspec.json.encode(value)) if as_json else text)


def _table(rows: list[tuple[str, ...]]) -> str:
    """Graph's text cannot move the cursor or break a line."""
    cells = [[excerpt(cell, _WIDEST) for cell in line] for line in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in cells)


def _named(pool: Pool) -> str:
    return f"“{excerpt(pool.plan.name)}” ({excerpt(pool.id)})"


@app.command("list")
def list_pools(as_json: AsJson = False) -> None:
    """List the pools, with their sessions in use and free."""
    pools = _with_graph(lambda graph: graph.pools())
    rows: list[tuple[str, ...]] = [("NAME", "ID", "STATE", "CLOUD PCS", "SESSIONS")]
    rows += [(p.plan.name, p.id, p.state, f"{p.plan.minimum} to {p.plan.maximum}", p.usage) for p in pools]
    none = "There are no pools. `handrail pools create` makes one."
    _answer(as_json, list(map(_plain, pools)), _table(rows) if pools else none)


@app.command()
def show(which: Which, as_json: AsJson = False) -> None:
    """Show one pool and who is assigned to it."""

    async def read(graph: "GraphPools") -> tuple[Pool, list[Assignment]]:
        pool = await graph.find(which)
        return pool, await graph.assignments(pool.id)

    pool, assignments = _with_graph(read)
    users = [("Assigned", each.principal) for each in assignments] or [("Assigned", "Nobody")]
    text = _table([("Name", pool.plan.name), *pool.facts(), *users])
    _answer(as_json, _plain(pool) | {"assignments": assignments}, text)


@app.command()
def create(
    name: Annotated[str, typer.Argument(help="A name that no other pool has.")],
    billing_plan: Annotated[str, _BILLING_PLAN],
    geography: Annotated[str, typer.Option(help="Such as usWest.")],
    region: Annotated[list[str], typer.Option(help="Such as westus2. It can be repeated.")],
    region_group: Annotated[str, typer.Option(help="By default, the same as the geography.")] = "",
    description: Annotated[str, _DESCRIPTION] = "",
    image: Annotated[str, _IMAGE] = _NEW.image,
    image_type: Annotated[Literal["gallery", "custom"], _IMAGE_TYPE] = "gallery",
    locale: Annotated[str, _LOCALE] = _NEW.locale,
    single_sign_on: Annotated[bool, _SINGLE_SIGN_ON] = _NEW.single_sign_on,
    minimum: Annotated[int, _MINIMUM] = _NEW.minimum,
    maximum: Annotated[int, _MAXIMUM] = _NEW.maximum,
    as_json: AsJson = False,
) -> None:
    """Create a pool. Its Cloud PCs are billed."""
    plan = PoolPlan(
        name=name, description=description, image=image, image_type=image_type, locale=locale,
        geography=geography, region_group=region_group, regions=tuple(region), billing_plan=billing_plan,
        single_sign_on=single_sign_on, minimum=minimum, maximum=maximum,
    )  # fmt: skip
    pool = _with_graph(lambda graph: graph.create(plan))
    _answer(as_json, _plain(pool), f"Created {_named(pool)}. It takes 20 to 30 minutes to be ready.")


def _change(which: str, as_json: bool, **options: Any) -> None:
    changes = {name: value for name, value in options.items() if value is not None}
    if not changes:
        raise HandrailError("Nothing was given to change. --help lists the options.")

    async def change(graph: "GraphPools") -> Pool:
        pool = await graph.find(which)
        plan = replace(pool.plan, **changes)
        await graph.update(pool, plan)
        return replace(pool, plan=plan)

    pool = _with_graph(change)
    size = f"{pool.plan.minimum} to {pool.plan.maximum} Cloud PCs"
    _answer(as_json, _plain(pool), f"Changed {_named(pool)}, which has {size}.")


@app.command()
def update(
    which: Which,
    name: Annotated[str | None, typer.Option(help="A new name.")] = None,
    description: Annotated[str | None, _DESCRIPTION] = None,
    image: Annotated[str | None, _IMAGE] = None,
    image_type: Annotated[Literal["gallery", "custom"] | None, _IMAGE_TYPE] = None,
    locale: Annotated[str | None, _LOCALE] = None,
    billing_plan: Annotated[str | None, _BILLING_PLAN] = None,
    single_sign_on: Annotated[bool | None, _SINGLE_SIGN_ON] = None,
    as_json: AsJson = False,
) -> None:
    """Change a pool. A new name, image or locale reaches its Cloud PCs when they are reprovisioned."""
    _change(
        which, as_json, name=name, description=description, image=image, image_type=image_type,
        locale=locale, billing_plan=billing_plan, single_sign_on=single_sign_on,
    )  # fmt: skip


@app.command()
def scale(
    which: Which,
    minimum: Annotated[int | None, _MINIMUM] = None,
    maximum: Annotated[int | None, _MAXIMUM] = None,
    as_json: AsJson = False,
) -> None:
    """Change how many Cloud PCs a pool has."""
    _change(which, as_json, minimum=minimum, maximum=maximum)


@app.command()
def assign(
    which: Which,
    user: Annotated[str, typer.Argument(help="The agent user's object id.")],
    as_json: AsJson = False,
) -> None:
    """Let an agent user take Cloud PCs from a pool."""

    async def add(graph: "GraphPools") -> Pool:
        pool = await graph.find(which)
        await graph.assign(pool.id, user)
        return pool

    pool = _with_graph(add)
    _answer(as_json, {"pool": pool.id, "assigned": user}, f"Assigned {user} to {_named(pool)}.")


@app.command()
def unassign(
    which: Which,
    user: Annotated[str, typer.Argument(help="The agent user's object id, or the assignment's id.")],
    as_json: AsJson = False,
) -> None:
    """Take an agent user off a pool."""

    async def remove(graph: "GraphPools") -> Pool:
        pool = await graph.find(which)
        assignments = await graph.assignments(pool.id)
        found = [
            each for each in assignments if user and user.lower() in (each.id.lower(), each.principal.lower())
        ]
        if not found:
            raise HandrailError(f"“{excerpt(user)}” is not assigned to {_named(pool)}.")
        for assignment in found:
            await graph.unassign(pool.id, assignment.id)
        return pool

    pool = _with_graph(remove)
    _answer(as_json, {"pool": pool.id, "unassigned": user}, f"Took {user} off {_named(pool)}.")


@app.command()
def delete(
    which: Which,
    confirm: Annotated[str | None, typer.Option(help="The pool's name. It is asked for if left out.")] = None,
    as_json: AsJson = False,
) -> None:
    """Delete a pool and destroy its Cloud PCs."""

    async def destroy(graph: "GraphPools") -> Pool:
        pool = await graph.find(which)
        question = f"This destroys {_named(pool)} and its Cloud PCs ({pool.usage}). Type its name"
        typed = typer.prompt(question, err=True) if confirm is None else confirm
        if not pool.is_named(typed):
            raise HandrailError("That is not the pool's name, so nothing was deleted.")
        await graph.delete(pool.id)
        return pool

    pool = _with_graph(destroy)
    _answer(as_json, {"deleted": pool.id}, f"Deleted {_named(pool)}.")
