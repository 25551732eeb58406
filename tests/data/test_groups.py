import pandas as pd
import pytest

from swirlmc.data import SwirlError, load_dataset, read_lists

LISTS = {"001": ["dog", "cat"], "002": ["cat", "cow"], "p3": ["pig", "dog"], "4": ["hen"]}


def groups_of(lists):
    return list(lists.table["group"])


@pytest.mark.parametrize(
    "text",
    [
        "subject,group\n1,HC\n2,SZ\nP3,HC\n9,SZ",
        "1;HC\n2;SZ\nP3;HC\n9;SZ",
        "Diagnoses of 2026\n\nDx,Age,ID\nHC,30,1.0\nSZ,41,2.0\nhc ,,P3\nNA,50,9",
        "Nummer\tDiagnose\n1\tHC\n2\tSZ\nP3\tHC\n9\tSZ\n1\tHC",
    ],
)
def test_ids_match_as_numbers_or_text_and_the_rest_are_listed(text, write):
    lists = read_lists(LISTS, write(text))
    assert groups_of(lists) == ["HC", "SZ", "HC", ""]
    assert (lists.log.only_in_lists, lists.log.only_in_groups) == (("4",), ("9",))


def test_numbers_in_a_workbook(tmp_path):
    pd.DataFrame({"id": [1, 2, 4], "group": [0, 1, 1]}).to_excel(tmp_path / "g.xlsx", index=False)
    assert groups_of(read_lists(LISTS, tmp_path / "g.xlsx")) == ["0", "1", "", "1"]


def test_007_and_7_are_never_confused(write):
    two = {"007": ["dog"], "7": ["cat"]}
    assert groups_of(read_lists(two, {"7": "a", "007": "b"})) == ["b", "a"]
    assert groups_of(read_lists(two, {7: "a"})) == ["", "a"]
    with pytest.raises(SwirlError, match="store the ids as text"):
        read_lists(two, write("id,group\n7,a\n7,b"))


def test_a_table_of_other_people():
    with pytest.raises(SwirlError, match="none of its ids"):
        read_lists(LISTS, {"x1": "a"})


def test_a_group_for_each_plain_list():
    assert groups_of(read_lists([["dog"], ["cat"]], ["a", "b"])) == ["a", "b"]


def test_a_named_group_column_and_the_filter(write):
    table = write("id,group,site\n1,a,north\n2,b,north\n4,b,south")
    lists = read_lists(LISTS, table, group_column="Site", only_group="NORTH")
    assert (lists.subjects, lists.items) == (("001", "002"), ("cat", "cow", "dog"))


def test_covariates_for_each_visit(write):
    lists = write("id,visit,item\n1,pre,dog\n1,pre,cat\n1,post,cow\n2,pre,pig")
    table = write("id,Visit,group,dose\n1,POST,a,20\n1,pre,a,10\n2,pre,b,30", "people.csv")
    read = read_lists(lists, table)
    assert list(read.variable("Dose")) == ["10", "20", "30"]
    assert list(read.table["list"]) == ["1 pre", "1 post", "2"]


def test_public_data_sets(shared_data, capsys):
    lundin = load_dataset("lundin2020")
    assert "Lundin" in capsys.readouterr().err
    assert lundin.table["group"].value_counts().to_dict() == {"HC": 40, "SPD": 25, "": 25, "SZ": 21}
    assert load_dataset("kumar2024").categories == ("animals", "foods", "occupations")


def test_downloads_are_checked_by_hash(shared_data, tmp_path, monkeypatch):
    import pooch

    asked, content = [], (shared_data / "hills2012" / "psyrev_data.txt").read_bytes()

    def download(url, target, *_):
        asked.append(url)
        (tmp_path / target).write_bytes(content if len(asked) > 1 else content[:-9])

    monkeypatch.delenv("SWIRLMC_DATA")
    monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path)
    monkeypatch.setattr(pooch.core, "choose_downloader", lambda *_, **__: download)
    with pytest.raises(SwirlError, match="could not be downloaded"):
        load_dataset("hills2012")
    assert len(load_dataset("hills2012")) == len(load_dataset("hills2012")) == 141
    assert len(asked) == 2
    assert asked[0].endswith(
        "9e1120f3c875f59c331e0e181cb8cc3971c6a7cb/data/psyrev_data/psyrev_data.txt"
    )
