import struct

import h5py
import numpy as np
import pytest

from pychem import InputError, nbody


def snapshot(time):
    def record(data):
        return (marker := struct.pack("<i", len(data))) + data + marker

    body = np.concatenate([[time, 0], [1, 2], range(6), range(6, 12), [0, 0]]).astype("<f4")
    return record(struct.pack("<4i", 2, 1, 1, 2)) + record(body.tobytes())


@pytest.mark.parametrize("kept", [1, 4, 23, 24, 30, len(snapshot(0)) - 1])
def test_a_killed_run_gives_its_whole_snapshots(tmp_path, kept):
    (path := tmp_path / "OUT3").write_bytes(snapshot(1) + snapshot(2) + snapshot(3)[:kept])
    first, last = nbody.read_snapshots(path)
    assert (first.time, first.notes, last.time, last.positions[1].tolist()) == (1, (), 2, [3, 4, 5])
    assert "cut short after time 2" in last.notes[0]


def test_damage_is_not_taken_for_a_killed_run(tmp_path):
    (path := tmp_path / "OUT3").write_bytes(snapshot(1) + snapshot(2)[:-4] + b"oops" + snapshot(3))
    with pytest.raises(InputError, match="damaged"):
        list(nbody.read_snapshots(path))
    path.write_bytes(snapshot(1)[:40])
    with pytest.raises(InputError, match="first snapshot"):
        list(nbody.read_snapshots(path))


@pytest.mark.parametrize(
    "header",
    [
        "#mass x y z vx vy vz\n#MSun parsec parsec parsec kms kms kms",
        "#mass x y z vx vy vz\n#kg m m m m*s**-1 m*s**-1 m*s**-1",
        "#mass x y z vx vy vz\n#mass length length length length * time**-1 length * time**-1 length * time**-1",
        "mass_msun x[pc] y[pc] z[pc] vx_kms vy_kms vz_kms",
    ],
)
def test_amuse_text(tmp_path, header):
    (path := tmp_path / "stars.txt").write_text(f"{header}\n1 1 2 3 4 5 6\n2 2 3 4 5 6 0.7D+01\n")
    (found,) = nbody.read_snapshots(path)
    assert found.to_pandas().values.tolist() == [[1, 1, 2, 3, 4, 5, 6], [2, 2, 3, 4, 5, 6, 7]]


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (struct.pack("<i256xi", 256, 256), "GADGET"),
        (struct.pack(">i4s", 8, b"HEAD"), "GADGET"),
        (b"\x92\x0bc\0History\0", "NEMO"),
        (b"(Particle\n  N = 2\n)Particle\n", "Starlab"),
        (struct.pack(">d5i4x", 1.0, 9, 3, 0, 9, 0), "Tipsy"),
        (b"0 2 1.5\n" + (b" 0.5" * 21 + b"\n") * 2, "PeTar"),
        (struct.pack("<i40xi", 40, 40), "binary file of another code"),
        (b"m x y z\n1 0 0 0\nnan 1 1 1\n", "without a mass"),
    ],
)
def test_what_is_not_read_is_named(tmp_path, content, name):
    (tmp_path / "stars").write_bytes(content)
    with pytest.raises(InputError, match=name):
        next(nbody.read_snapshots(tmp_path / "stars"))


def test_an_hdf5_snapshot_is_named(tmp_path):
    with h5py.File(tmp_path / "snap", "w") as file:
        file["PartType1/Coordinates"] = np.zeros((4, 3))
    with pytest.raises(InputError, match="HDF5 snapshot"):
        next(nbody.read_snapshots(tmp_path / "snap"))


def test_the_shared_cases(shared):
    (killed,) = nbody.read_snapshots(shared / "cases/OUT3_killed")
    (amuse,) = nbody.read_snapshots(shared / "cases/amuse.txt")
    assert (killed.time, len(killed.masses), len(killed.notes)) == (1.5, 3, 1)
    assert amuse.positions.tolist() == [[1, 2, 3], [2, 3, 4]]


def test_a_snapshot_is_read_from_its_own_file_alone(tmp_path):
    for k in range(3):
        np.savetxt(tmp_path / f"{k}.txt", np.eye(3) + k)
    simulation = nbody.Simulation.from_files("mine", False, sorted(tmp_path.iterdir()))
    (tmp_path / "0.txt").unlink()
    assert [each.positions.min() for each in simulation.particles([2, 1, 1])] == [2, 1, 1]
