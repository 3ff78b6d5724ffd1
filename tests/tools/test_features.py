"""What the features declare by name is imported late, so only this shows a name that is wrong."""

from collections.abc import Callable
from typing import get_args

import pytest

from deskhand.ui.accounts.forms import FORMS
from deskhand_tools.accounts.provider import AccountProvider
from deskhand_tools.core.approval import Operation
from deskhand_tools.core.completable import Completable
from deskhand_tools.core.exporter import Exporter
from deskhand_tools.core.feature import Offering, declared
from deskhand_tools.core.finder import Finder, Mentions
from deskhand_tools.core.importer import Importer
from deskhand_tools.core.tool import Tool
from deskhand_tools.dav.kind import ItemKind
from deskhand_tools.features import FEATURES
from deskhand_tools.outbox.channel import Channel

TYPES = {
    "tools": Tool,
    "finders": Finder,
    "mentions": Mentions,
    "operations": Operation,
    "account_providers": AccountProvider,
    "channels": Channel,
    "importers": Importer,
    "exporters": Exporter,
    "briefers": Callable,
    "completables": Completable,
    "dav_kinds": ItemKind,
}


@pytest.mark.parametrize("offering", get_args(Offering))
def test_every_declaration_resolves_to_things_of_its_type(offering):
    for feature in FEATURES:
        things = list(declared([feature], offering))
        assert bool(things) == bool(getattr(feature, offering)), feature.name
        assert all(isinstance(thing, TYPES[offering]) for thing in things), feature.name


@pytest.mark.parametrize(
    ("offering", "key"),
    [
        ("tools", "name"),
        ("operations", "name"),
        ("account_providers", "kind"),
        ("channels", "kind"),
    ],
)
def test_no_two_things_share_a_name(offering, key):
    names = [getattr(thing, key) for thing in declared(FEATURES, offering)]
    assert len(set(names)) == len(names)


def test_an_operation_is_named_after_its_feature():
    for feature in FEATURES:
        for operation in declared([feature], "operations"):
            assert operation.name.startswith(f"{feature.name}.")


def test_a_channel_names_tools_and_a_kind_of_account_that_exist():
    tools = {tool.name for tool in declared(FEATURES, "tools")}
    kinds = {provider.kind for provider in declared(FEATURES, "account_providers")}
    assert kinds == set(FORMS)
    for channel in declared(FEATURES, "channels"):
        remedies = {name for remedy in channel.remedies.values() for name in remedy.tools}
        assert channel.kind in kinds
        assert {channel.tool, *remedies} <= tools
