"""A damaged, oversized or mismatched file gets one line."""

import io
import pickle
import zipfile

import numpy as np
import pytest

import coreset_bench as cb
from coreset_bench.optimum.certificate import write_certificate
from coreset_bench.verify import reader
from support.certificates import arrays_of, check
from support.proofs import bracket_of

ODD = [
    np.array("x"), np.array(["a", "b"]), np.array(b"x"), np.array(1j), np.array(True), np.array(-1),
    np.array(np.nan), np.array(np.inf), np.array(1e308), np.array(2**63, np.uint64), np.array(0.5),
    np.zeros(0), np.zeros((0, 2), int), np.zeros((2, 0)), np.zeros((1, 1, 1), np.uint8),
    np.array("\x1b[2J\n"), np.array("[" * 100_000), np.zeros((), "i4,f8"), np.array(0, "M8[s]"),
]  # fmt: skip


def refusal(problem, content):
    with pytest.raises(cb.InputError) as caught:
        check(problem, content)
    assert str(caught.value).isprintable()
    return str(caught.value)


def outcome(bracket, content):
    try:
        assert check(bracket.problem, content).lower_bound <= bracket.upper * (1 + 1e-9)
    except cb.InputError as error:
        assert str(error).isprintable()  # noqa: PT017  Either outcome is right.


def zipped(**members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in members.items():
            file.writestr(f"{name}.npy", content)
    return buffer.getvalue()


def header(shape, descr="<f8"):
    fields = {"descr": descr, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(buffer := io.BytesIO(), fields)
    return buffer.getvalue()


def test_damaged_bytes_are_refused_or_change_nothing():
    bracket, rng = bracket_of("balls"), np.random.default_rng(0)
    content, refused = write_certificate(bracket).content, 0
    whole = check(bracket.problem, content)
    for _ in range(300):
        at, size = rng.integers(len(content)), rng.choice([1, 1, 4, 50])
        middle, rest = rng.bytes(rng.choice([size, size, 0])), content[at + size :]
        try:
            found = check(bracket.problem, content[:at] + middle + rest * (rng.random() < 0.9))
            assert (found.cost, found.lower_bound) == (whole.cost, whole.lower_bound)
        except cb.InputError as error:
            refused += str(error).isprintable()
    assert refused > 200


@pytest.mark.parametrize("name", ["balls on rows", "grid", "branched", "powers", "medians", "line"])
def test_any_array_may_be_missing_or_odd(name):
    bracket, rng = bracket_of(name), np.random.default_rng(0)
    arrays = arrays_of(bracket)
    for key in arrays:
        outcome(bracket, {other: arrays[other] for other in arrays if other != key})
        for at in rng.choice(len(ODD), 3) if key not in ("k", "on_points") else ():
            outcome(bracket, arrays | {key: ODD[at]})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not a zip file"),
        (b"x,y\n1,2\n", "not a zip file"),
        (zipped(), "no array named format"),
        (zipped(format=header((), "|O") + pickle.dumps(1)), "allow_pickle"),
        (zipped(format=header((10**15,))), "cannot be read"),
        (zipped(format=header((10**15, 0))), "hollow"),
        (zipped(**{f"note_{at}": b"" for at in range(100)}), "over 64 arrays"),
    ],
    ids=range(7),
)
def test_what_is_no_certificate_is_named(content, cause):
    assert cause in refusal(bracket_of("balls").problem, content)


def test_a_later_format_is_named():
    bracket = bracket_of("balls")
    assert "format 2" in refusal(bracket.problem, arrays_of(bracket) | {"format": 2})


def test_an_oversized_file_is_refused_before_it_is_unpacked(monkeypatch):
    bracket = bracket_of("balls")
    arrays = arrays_of(bracket)
    monkeypatch.setattr(reader, "LEAST_LIMIT", 10_000)
    assert "too large" in refusal(bracket.problem, arrays | {"more": np.ones(2000)})
    np.savez_compressed(buffer := io.BytesIO(), **arrays, more=np.zeros(30_000))
    assert buffer.tell() < 10_000
    assert "too large" in refusal(bracket.problem, buffer.getvalue())


def test_other_data_is_named(tmp_path):
    points, weights = np.random.default_rng(0).random((20, 2)), np.arange(20.0)
    cb.solve(points, 2, weights=weights).save_certificate(file := tmp_path / "proof.npz")
    for given, column, cause in [
        (points[:, :1], weights, "19 × 2 points, not these 19 × 1"),
        (points + 1e-9, weights, "other points"),
        (points, 2 * weights, "other weights"),
        (points[1:], None, "none are given"),
    ]:
        with pytest.raises(cb.InputError, match=cause):
            cb.verify(file, given, weights=column)
    with pytest.raises(cb.InputError, match="No such file"):
        cb.verify(tmp_path / "absent.npz", points)
