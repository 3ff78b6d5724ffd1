import struct

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from deskhand.dictation import wav
from deskhand.dictation.audio import RATE
from deskhand_tools.errors import ToolError

GUID_TAIL = bytes.fromhex("000000001000800000aa00389b71")


def chunk(name, body, length=None):
    size = struct.pack("<I", len(body) if length is None else length)
    return name + size + body + bytes(len(body) % 2)


def tone(rate=RATE, channels=1, kind="<i2", extensible=False, length=None, extra=b"", tag=None):
    """A file with one second of 440 Hz at half the full scale."""
    wave = np.repeat(0.5 * np.sin(2 * np.pi * 440 * np.arange(rate) / rate), channels)
    width, tag = int(kind[-1]), tag or (3 if "f" in kind else 1)
    if kind == "<i3":
        data = (wave * 2**31).astype("<i4").view("u1").reshape(-1, 4)[:, 1:].tobytes()
    else:
        scale = 1 if "f" in kind else 2 ** (8 * width - 1)
        data = (wave * scale + 128 * (kind == "u1")).astype(kind).tobytes()
    block = channels * width
    form = struct.pack(
        "<HHIIHH", 0xFFFE if extensible else tag, channels, rate, rate * block, block, 8 * width
    )
    if extensible:
        form += struct.pack("<HHIH", 22, 8 * width, 2**channels - 1, tag) + GUID_TAIL
    chunks = extra + chunk(b"fmt ", form) + extra + chunk(b"data", data, length) + extra
    return chunk(b"RIFF", b"WAVE" + chunks, length)


@pytest.fixture
def read(tmp_path):
    def read(data):
        (path := tmp_path / "Aufnahme é 録音.WAV").write_bytes(data)
        return wav.read_wav(path)

    return read


@pytest.mark.parametrize(
    "form",
    [
        *({"rate": rate} for rate in (4000, 8000, 11025, 22050, 44100, 48000, 96000, 384000)),
        *({"kind": kind, "channels": 2} for kind in ("u1", "<i2", "<i3", "<i4", "<f4", "<f8")),
        {"extensible": True, "kind": "<i3", "channels": 6, "rate": 48000},
        {"extensible": True, "kind": "<f4", "channels": 2},
        {"extra": chunk(b"JUNK", b"odd") + chunk(b"LIST", b"INFO" + chunk(b"ISFT", b"data\0"))},
        *({"length": length} for length in (0, 0x7FFFF000, 0xFFFFFFFF)),
    ],
    ids=str,
)
def test_every_form_gives_the_same_sound(read, form):
    samples = read(tone(**form))
    assert len(samples) == pytest.approx(RATE, abs=8)
    assert np.abs(np.fft.rfft(samples, RATE)).argmax() == 440
    assert samples.std() == pytest.approx(0.35, abs=0.04)


@pytest.mark.parametrize(("left", "right"), [(1, -1), (2, 0), (0, 2)])
def test_two_unlike_sides_keep_their_sound(read, left, right):
    header, data = tone(channels=2, kind="<f4").split(b"data")
    sides = np.frombuffer(data[4:], "<f4").reshape(-1, 2) * (left, right)
    samples = read(header + chunk(b"data", sides.astype("<f4").tobytes()))
    assert samples.std() == pytest.approx(0.35, abs=0.04)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"ID3\4" + bytes(500), "not a WAV file"),
        (b"RIFF\0\0\0\0WEBPVP8 ", "not a WAV file"),
        (tone()[:30], "damaged"),
        (tone(tag=0x55), "compressed"),
    ],
    ids=range(5),
)
def test_other_files_are_refused(read, data, cause):
    with pytest.raises(ToolError, match=cause):
        read(data)


def test_the_limits(read, monkeypatch):
    monkeypatch.setattr(wav, "MOST_MINUTES", 0.01)
    with pytest.raises(ToolError, match="longer than"):
        read(tone())
    monkeypatch.setattr(wav, "MOST_BYTES", 1000)
    with pytest.raises(ToolError, match="larger than"):
        read(tone())


@settings(suppress_health_check=list(HealthCheck), max_examples=200)
@given(st.dictionaries(st.integers(12, 90), st.integers(0, 255), max_size=4))
def test_a_damaged_file_gives_sound_or_a_refusal(read, damage):
    data = bytearray(tone(8000, 2, "<f4")[:400])
    for at, value in damage.items():
        data[at] = value
    try:
        samples = read(bytes(data))
    except ToolError:
        return
    assert np.isfinite(samples).all()
