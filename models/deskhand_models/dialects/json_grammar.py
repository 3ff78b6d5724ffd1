"""The grammar of a call's arguments as a JSON object."""

from deskhand_models.dialects.base import Parameter, Rules, literal, one_of, to_json

_CHARACTER = r'([^"\\\x00-\x1F]|\\["\\\/nrt]|\\u[0-9a-fA-F]{4})'


def json_pair(rules: Rules, parameter: Parameter) -> str:
    if parameter.choices:
        value = one_of([to_json(choice) for choice in parameter.choices])
    else:
        value = parameter.scalar() or f'/"{_CHARACTER}{parameter.repetition()}"/'
    return f"{literal(to_json(parameter.name) + ': ')} {rules.terminal(value)}"


def json_arguments(rules: Rules, declared: list[Parameter]) -> str:
    """What stands between the object's braces."""
    return rules.any_order([(json_pair(rules, it), it.required) for it in declared], ", ")
