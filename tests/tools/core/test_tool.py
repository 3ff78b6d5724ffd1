from typing import Annotated, Literal

import pytest

from deskhand_tools.core.tool import MAX_VALUE_LENGTH, Effect, Query, Role, Time, Verb, tool
from deskhand_tools.errors import ToolError

EXAMPLES = {"sample": ["do it at [when noon]"], "faulty": ["do it"]}


CUES = {"loud": {True: "shout"}, "size": {"big": "large"}}


@tool(Effect.READ, Verb.READ, icon="check", examples=EXAMPLES, cues=CUES)
def sample(ctx, when: Time, loud: bool = False, size: Literal["", "big"] = "", *, note: str = ""):
    """Do a thing.

    Args:
        when: The time.
        loud: Whether to shout.
        size: How large.
        note: For scripts.
    """


def test_signature_and_docstring_give_the_schema():
    assert sample.description == "Do a thing."
    assert sample.parameters["when"].role is Role.TIME
    assert sample.schema == {
        "type": "object",
        "properties": {
            "when": {"type": "string", "description": "The time."},
            "loud": {"type": "boolean", "description": "Whether to shout."},
            "size": {"type": "string", "enum": ["big"], "description": "How large."},
        },
        "required": ["when"],
    }


def test_bare_text_is_typed_by_the_schema():
    values = sample.validate({"when": 7, "loud": "Off", "size": "BIG", "note": None})
    assert values == {"when": "7", "loud": False, "size": "big"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "needs when: The time"),
        ({"when": "7", "colour": "red"}, "no parameter 'colour'. It takes when, loud, size"),
        ({"when": "7", "loud": "very"}, "cannot use that loud"),
        ({"when": "7" * (MAX_VALUE_LENGTH + 1)}, "Shorten it"),
    ],
)
def test_errors_say_what_to_do(arguments, message):
    with pytest.raises(ToolError, match=message):
        sample.validate(arguments)


@pytest.mark.parametrize(
    ("changes", "annotation", "fault"),
    [
        ({"icon": ""}, Time, "no icon"),
        ({"examples": {"sample": ["do it"]}}, Time, "no examples"),
        ({"verb": Verb.UPDATE}, Time, "by both its effect and its verb"),
        ({"effect": Effect.LOCAL, "verb": Verb.SEND}, Time, "its effect is ACCOUNT"),
        ({"effect": Effect.LOCAL, "verb": Verb.DELETE}, Time, "what kind of thing"),
        ({}, Query, "when that leaks"),
        ({}, str, "needs a role"),
        ({}, bool, "a choice with no cues"),
        ({}, Annotated[str, Role.TARGET], "a Ref with its kind"),
    ],
)
def test_a_declaration_that_lacks_something_fails_at_import(changes, annotation, fault):
    def faulty(ctx, value: annotation):
        """Do a thing.

        Args:
            value: Anything.
        """

    sound = {"effect": Effect.READ, "verb": Verb.READ, "icon": "check", "examples": EXAMPLES}
    with pytest.raises(TypeError, match=fault):
        tool(**sound | changes)(faulty)


def test_a_parameter_needs_a_description():
    def faulty(ctx, when: Time):
        """Do a thing."""

    with pytest.raises(TypeError, match="when has no description"):
        tool(Effect.READ, Verb.READ, icon="check", examples=EXAMPLES)(faulty)
