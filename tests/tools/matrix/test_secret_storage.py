"""Reading a recovery key. The two descriptions are test vectors of matrix-rust-sdk."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand_tools.errors import ToolError
from deskhand_tools.matrix.client import secret_storage
from deskhand_tools.matrix.client.secret_storage import ALGORITHM, storage_key
from tests.support.recovery import written

KEY = "EsTj 3yST y93F SLpB jJsz eAXc 2XzA ygD3 w69H fGaN TKBj jXEd"
OF_KEY = {
    "algorithm": ALGORITHM,
    "iv": "xv5b6/p3ExEw++wTyfSHEg==",
    "mac": "ujBBbXahnTAMkmPUX2/0+VTfUh63pGyVRuBcDMgmJC8=",
}
PHRASE = "It's a secret to everybody"
STRETCHING = {"algorithm": "m.pbkdf2", "salt": "IuLnH7S85YtZmkkBJKwNUKxWF42g9O1H", "iterations": 10}
OF_PHRASE = {
    "algorithm": ALGORITHM,
    "iv": "gH2iNpiETFhApvW6/FFEJQ",
    "mac": "9Lw12m5SKDipNghdQXKjgpfdj1/K7HFI2brO+UWAGoM",
    "passphrase": STRETCHING,
}


@pytest.mark.parametrize("typed", [KEY, KEY.replace(" ", ""), f" {KEY}\r\n".replace(" ", "\xa0")])
def test_elements_key_is_read_however_it_is_spaced(typed):
    assert written(storage_key(typed, OF_KEY)) == KEY


def test_a_phrase_and_its_key_open_the_same_storage():
    key = storage_key(PHRASE, OF_PHRASE)
    assert storage_key(written(key), OF_PHRASE) == key


@given(st.binary(min_size=32, max_size=32))
def test_any_key_is_read_back(key):
    assert storage_key(written(key), {"algorithm": ALGORITHM}) == key


@pytest.mark.parametrize(
    ("typed", "description", "said"),
    [
        ("my password", OF_KEY, secret_storage.NOT_A_KEY),
        (KEY[:-1], OF_KEY, secret_storage.NOT_A_KEY),
        ("x" * 2000, OF_PHRASE, secret_storage.NOT_A_KEY),
        (KEY.replace("y93F", "y93f"), OF_KEY, secret_storage.MISTYPED),
        (KEY.replace("y93F", "y9OF"), OF_KEY, secret_storage.MISTYPED),
        ("1" * 48, OF_KEY, secret_storage.MISTYPED),
        (written(bytes(32)), OF_KEY, secret_storage.WRONG_KEY),
        ("It's a secret \ud800", OF_PHRASE, secret_storage.WRONG_PHRASE),
        (KEY, OF_KEY | {"iv": "é"}, secret_storage.DAMAGED),
        (KEY, OF_KEY | {"algorithm": 7}, "of a kind that Deskhand does not know"),
        (PHRASE, OF_PHRASE | {"passphrase": STRETCHING | {"iterations": 2**50}}, "cannot be used"),
    ],
    ids=range(11),
)
def test_the_error_says_what_is_wrong(typed, description, said):
    with pytest.raises(ToolError) as raised:
        storage_key(typed, description)
    assert said in str(raised.value)
