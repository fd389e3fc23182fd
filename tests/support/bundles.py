"""Reading and rewriting bundles, and running the command line on them."""

import zipfile

from typer.testing import CliRunner

from handrail.cli.commands.main import app
from handrail.domain.errors import HandrailError


def handrail(*arguments):
    """The exit status and all that was printed."""
    result = CliRunner().invoke(app, list(map(str, arguments)))
    if isinstance(result.exception, HandrailError):
        return 1, str(result.exception)
    if result.exception and not isinstance(result.exception, SystemExit):
        raise result.exception
    return result.exit_code, result.output


def exported(session, path):
    status, said = handrail("export", session, "--out", path)
    assert status == 0, said
    return path


def unzipped(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(files, path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path
