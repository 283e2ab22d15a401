import re
import shutil
import subprocess

from harness import BIN, ROOT, tandem

MINE = 'question = "Mine?"\nrounds = 5\n[[route]]\npath = "/json"\n'


def test_shows_every_scenario_and_suite_from_any_folder(tmp_path):
    listing = tandem("list", cwd=tmp_path).stdout
    for file in (ROOT / "scenarios").glob("*.toml"):
        assert re.search(rf"^{file.stem} +\d+m\d\ds  \w.*\?$", listing, re.M), file
    assert re.search(r"^quick +2m\d\ds  trivial, waiting, cpu-bound$", listing, re.M)


def test_a_name_is_a_suite_a_scenario_or_a_file(tmp_path):
    (tmp_path / "mine.toml").write_text(MINE)
    (tmp_path / "quick").mkdir()
    rows = tandem("list", "waiting", "quick", "mine", cwd=tmp_path).stdout.splitlines()
    assert [row.split()[0] for row in rows[1:5]] == ["waiting", "trivial", "cpu-bound", "mine"]
    assert rows[4].split() == ["mine", "0m30s", "Mine?"]


def test_a_mistake_is_refused_with_the_nearest_name(tmp_path):
    (tmp_path / "bad.toml").write_text(MINE + "wieght = 2\n")
    for name, says in [("wating", '"waiting"'), ("bad.toml", 'bad.toml:5: unknown key "wieght"')]:
        result = tandem("list", name, cwd=tmp_path)
        assert (result.returncode, result.stdout) == (2, "")
        assert says in result.stderr


def test_an_installed_program_finds_its_scenarios_and_new_ones_join_all(tmp_path):
    (tmp_path / "prefix/bin").mkdir(parents=True)
    program = shutil.copy(BIN / "tandem", tmp_path / "prefix/bin")
    alone = subprocess.run([program, "list"], capture_output=True, text=True)
    assert f"cannot read {tmp_path}/prefix/share/tandem/scenarios" in alone.stderr
    folder = shutil.copytree(ROOT / "scenarios", tmp_path / "prefix/share/tandem/scenarios")
    (folder / "added.toml").write_text(MINE)
    assert "Mine?" in subprocess.check_output([program, "list", "all"], text=True)
