"""The `.report` files are what the two C programs print for the files beside them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import synparse

FILES = Path(__file__).parent / "evalb_files"
GOLD, TEST, RULES = FILES / "gold.mrg", FILES / "test.mrg", FILES / "rules.prm"
STANDARD = (FILES / "standard.report").read_text()
ELK = "(S (NP (NNS Elk)) (VP (VBP graze)))\n"


@pytest.fixture
def write(tmp_path):
    def run(name, text):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return run


@pytest.mark.parametrize(("name", "options"), [("standard", []), ("spmrl", ["--spmrl"])])
def test_the_report_is_the_programs(cli, name, options):
    result = cli("evalb", "-p", RULES, GOLD, TEST, *options)
    assert (result.status, result.out) == (0, (FILES / f"{name}.report").read_text())


def test_files_saved_on_windows(write):
    paths = [
        write(p.name, "\ufeff" + p.read_text().replace("\n", "\r\n")) for p in (GOLD, TEST, RULES)
    ]
    assert synparse.evalb_report(*paths).text == STANDARD


def test_what_is_left_out_is_told_and_scored(cli, write):
    gold = write("gold", ELK * 2 + ELK.replace("(VP", "(: --) (VP"))
    test = write("test", ELK + "(())\n" + ELK.replace("(VP", "(NN --) (VP"))
    result = cli("evalb", "-p", RULES, gold, test)
    assert "Bracketing FMeasure       = 100.00" in result.out
    assert "leaves out 2 of 3 sentences. Over all of them: F1 80.00" in result.err
    record = json.loads(cli("evalb", "-p", RULES, gold, test, "--json").out)
    assert (record["f1"], record["left_out"]) == (100, 2)
    assert record["all_sentences"] == synparse.evalb(gold, test).figures()
    assert cli("evalb", "-p", RULES, gold, gold).err == ""


def test_too_many_errors_stop_the_report(cli, write):
    result = cli("evalb", "-p", write("prm", RULES.read_text() + "MAX_ERROR 0\n"), GOLD, TEST)
    assert (result.status, result.out) == (1, "".join(STANDARD.splitlines(True)[: 3 + 5]))
    assert "Over all of them" in result.err and "MAX_ERROR" in result.err


def test_stray_text_stops_the_report(write):
    report = synparse.evalb_report(write("gold", ELK * 2), write("test", ELK + "Failed\n"), RULES)
    assert (len(report.text.splitlines()), report.everything.recall) == (3 + 1, 50)
    assert report.aborted.startswith("line 2")


def test_a_short_test_file(cli, write):
    result = cli("evalb", "-p", RULES, write("gold", ELK * 2), write("test", ELK))
    assert "gold has 2 lines and test has 1" in result.err and "recall 50.00" in result.err


def test_unlabelled_scoring_and_no_match_at_all(write):
    gold, test = write("gold", "(S (NN elk))\n"), write("test", "(X (NN elk))\n")
    assert synparse.evalb_report(gold, test, write("prm", "LABELED 0\n")).reported.f1 == 100
    assert "FMeasure       =   -nan" in synparse.evalb_report(gold, test, RULES).text


@pytest.mark.parametrize(
    ("text", "status", "message"),
    [
        (ELK, 1, "not an EVALB parameter file"),
        ("CUTOFF_LEN many\n", 1, "line 1: CUTOFF_LEN needs a number"),
        ("LABELED 1\nLABELLED 0\n", 0, "line 2: ignored LABELLED"),
    ],
)
def test_mistakes_in_the_parameter_file(cli, write, text, status, message):
    result = cli("evalb", "-p", write("prm", text), GOLD, GOLD)
    assert result.status == status and message in result.err


def test_options_that_the_report_has_no_room_for(cli):
    result = cli("evalb", "-p", RULES, GOLD, TEST, "--by-label")
    assert result.status == 1 and "--by-label" in result.err


def test_an_empty_parameter_file_is_refused(cli, write):
    result = cli("evalb", "-p", write("empty.prm", ""), GOLD, GOLD)
    assert result.status == 1 and "has no key" in result.err
    assert cli("evalb", "-p", os.devnull, GOLD, GOLD).status == 0


def test_a_file_name_that_is_not_utf_8(tmp_path):
    (other := tmp_path / os.fsdecode(b"caf\xe9")).write_text(ELK)
    command = [sys.executable, "-m", "synparse", "evalb", other, other, "--against", other]
    assert b"caf\xe9: F1 100.00" in subprocess.check_output(command)


def test_the_spmrl_programs_flags(cli, monkeypatch):
    monkeypatch.chdir(FILES)
    result = cli("evalb", "-p", RULES, "-L", "-X", GOLD, "./test.mrg")
    assert (result.status, result.out) == (0, (FILES / "compact.report").read_text())
    assert "Over all of them" in result.err
    report = synparse.evalb_report(GOLD, "./test.mrg", RULES, compact=True, charge_unparsed=True)
    assert report.text == result.out


def test_the_later_of_a_flag_and_the_file_wins(cli):
    assert cli("evalb", "-p", RULES, "-e", 0, GOLD, TEST).status == 1
    assert "len<=7" in cli("evalb", "-p", RULES, "-c7", GOLD, TEST).out
    result = cli("evalb", "-e", 0, "-c", 7, "-p", RULES, GOLD, TEST)
    assert result.out == STANDARD and "put -e after -p" in result.err
    assert synparse.evalb_report(GOLD, TEST, RULES, max_errors=0).aborted


def test_flags_without_a_parameter_file(cli, write):
    gold, test = write("gold", ELK * 20), write("test", ELK.replace("Elk", "Deer") * 19 + ELK)
    assert cli("evalb", "-c", 5, gold, test).status == 1
    result = cli("evalb", "-e", 100, gold, test)
    assert result.status == 0 and "Number of Error sentence  =     19" in result.out
