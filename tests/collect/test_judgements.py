"""Live questions are those of a `Learner`, and the export holds the answers that it was told."""

import json
import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import replace
from itertools import combinations, pairwise

import pytest

from swirlmc.app.collect.learners import History, LearnerCache
from swirlmc.app.collect.study import read_study
from swirlmc.data import Answer, read_answers
from swirlmc.inference import Learner
from swirlmc.inference.choices.resuming import learned_state, resumed


def seed_of(lab):
    with closing(sqlite3.connect(lab.database)) as db:
        return db.execute("SELECT seed FROM participants").fetchone()[0]


@pytest.mark.parametrize("kind", ["label", "select", "best-worst", "rank"])
def test_a_restarted_study_asks_what_an_unbroken_learner_would(
    lab, judgements, reply, valence, kind
):
    lab.serve(judgements(kind, "questions = 7"))
    ann = lab.begin("ann")
    learner = Learner(valence, question=kind.replace("best-worst", "rank"), seed=seed_of(lab))
    for number in range(1, 8):
        screen = ann.screen
        assert (screen["number"], tuple(screen["items"])) == (number, learner.ask().items)
        said = reply(kind, screen)
        assert ann.post("answer", **said) == "stored"
        if number == 5:
            lab.serve()
        assert ann.post("answer", **said) == "stored"
        del said["number"], said["seconds"]
        if kind == "best-worst":
            learner.tell(Answer(screen["items"], **said))
        else:
            learner.tell(**said)
    assert ann.screen["screen"] == "done"

    exported = read_answers(lab.export("answers"))
    assert exported.subjects == ("ann",)
    assert [replace(a, annotator="", row=n) for n, a in enumerate(exported, 1)] == [
        *learner.answers
    ]
    assert float(*lab.rows("participants", "uncertainty")) == pytest.approx(learner.uncertainty)


def test_it_ends_as_soon_as_uncertainty_is_low(lab, judgements, reply, valence):
    lab.serve(judgements("label", "questions = 100\nstop_below = 0.75"))
    ann = lab.begin("ann")
    while (screen := ann.screen)["screen"] == "question":
        ann.post("answer", **reply("label", screen))
    learner, before = Learner(valence, question="label"), []
    for answer in read_answers(lab.export("answers")):
        before.append(learner.uncertainty)
        learner.tell(answer)
    assert learner.uncertainty < 0.75 <= min(before)
    assert 1 < len(before) < 100


def test_an_impossible_or_second_answer_is_refused(lab, judgements):
    lab.serve(judgements("best-worst"))
    ann = lab.begin("ann")
    a, b, *_ = ann.screen["items"]

    def answer(number=1, **parts):
        return ann.post("answer", number=number, seconds=1, **parts)

    assert answer(best=a, worst=a) == answer(best=a, worst="unseen") == "invalid"
    assert answer(best=a) == answer(positive=True) == "invalid"
    assert answer(2, best=a, worst=b) == ann.say("cat") == "not_started"
    assert [answer(best=a, worst=b), answer(best=b, worst=a)] == ["stored", "changed"]
    assert lab.rows("answers", "BestItem", "WorstItem") == [(a, b)]


def test_words_that_look_like_places_or_formulas_are_read_back(lab):
    lab.serve('[judgements]\nwords = ["1", "2", "3", "=4"]\nquestion = "rank"\nquestions = 3')
    ann, order = lab.begin("ann"), ["3", "=4", "1", "2"]
    while (screen := ann.screen)["screen"] == "question":
        ann.post("answer", number=screen["number"], seconds=1, ranking=order, positives=2)
    assert [list(answer.best) for answer in read_answers(lab.export("answers"))] == [order] * 3


def test_the_vectors_that_began_a_study_finish_it(lab, judgements, reply, valence, cli):
    vectors = lab.folder / "vectors.csv"
    rows = [f"{word},{worth},{len(word)},{worth**2}" for word, worth in valence.items()]
    vectors.write_text("\n".join(["word,a,b,c", *rows]))
    lab.serve(judgements("label", 'vectors = "vectors.csv"\ndimensions = 2'))
    ann = lab.begin("ann")
    ann.post("answer", **reply("label", ann.screen))
    vectors.unlink()
    lab.serve()
    assert ann.screen["number"] == 2
    assert f"--vectors {vectors}" in cli("collect", "export", lab.study)[1]


def test_a_learner_that_lost_its_place_in_memory_is_made_again(lab, judgements):
    task = read_study(lab.write(judgements("label", "questions = 20"))).judgements.model_dump()
    roomy, cramped = (LearnerCache(task, None, n, lab.folder / str(n)) for n in (10**9, 1))
    assert cramped.capacity == 1
    told = {1: [], 2: []}
    for _ in range(6):
        for who, answers in told.items():
            turn = roomy.next_question(History(who, who, answers))
            assert cramped.next_question(History(who, who, answers)) == turn
            said = Answer(turn.items, **{["positive", "negative"][who - 1]: turn.items})
            answers.append((said, 1.0))


def test_a_copy_of_a_learner_goes_on_alone(valence):
    original = Learner(valence, question="label")
    original.tell(positive=True)
    before, question = original.valence(), original.ask()
    twin = original.copy()
    assert twin.ask() == question
    twin.tell(positive=False)
    assert (len(original.answers), len(twin.answers)) == (1, 2)
    assert original.valence().equals(before)
    assert not twin.valence().equals(before)


def sets_seen(person):
    sets = []
    while (screen := person.screen)["screen"] == "question":
        sets.append(items := screen["items"])
        person.post("answer", number=len(sets), seconds=1, best=items[0], worst=items[1])
    return sets


def test_eight_words_meet_each_other_equally_often(lab, judgements):
    lab.serve(judgements("best-worst", 'questions = 14\npick = "random"'))
    sets = sets_seen(lab.begin("ann"))
    pairs = Counter(pair for one in sets for pair in combinations(sorted(one), 2))
    assert (len(pairs), set(pairs.values())) == (28, {3})
    assert all(set(one) != set(after) for one, after in pairwise(sets))


@pytest.mark.parametrize(("count", "people"), [(200, 10), (2500, 2)])
def test_no_word_comes_again_before_everyone_has_shared_them_out(lab, count, people):
    words = json.dumps([f"w{k}" for k in range(count)])
    task = f'[judgements]\nwords = {words}\nquestion = "best-worst"\npick = "random"\nquestions = 5'
    lab.serve(task)
    shown = Counter()
    for number in range(people):
        shown.update(word for one in sets_seen(lab.begin(f"p{number}")) for word in one)
        if number == 3:
            lab.serve()
    assert (len(shown), set(shown.values())) == (20 * people, {1})


def test_auto_follows_the_persons_pace_and_its_export_is_read_back(lab, judgements, reply):
    lab.serve(judgements("auto", 'questions = 9\npoles = ["kind", "cruel"]'))
    ann, asked = lab.begin("ann"), []
    while (screen := ann.screen)["screen"] == "question":
        asked.append((screen["kind"], tuple(screen["items"])))
        # Each answer is slower than the last, so the kind that was just asked seems slow.
        assert (
            ann.post("answer", **reply("auto", screen) | {"seconds": 3.0 ** len(asked)}) == "stored"
        )
    exported = read_answers(lab.export("answers"))
    assert [(one.kind, one.shown) for one in exported] == asked
    assert len({kind for kind, _ in asked}) > 1
    assert (exported.poles, exported.log.warnings) == (("kind", "cruel"), ())


def test_example_words_need_not_be_among_the_words(lab, judgements, valence):
    rows = [
        f"{word},{worth},{len(word)}" for word, worth in (valence | {"up": 5, "ow": -5}).items()
    ]
    (lab.folder / "vectors.csv").write_text("\n".join(["word,a,b", *rows]))
    examples = 'positive_words = ["up"]\nnegative_words = ["ow"]'
    lab.serve(judgements("label", f'vectors = "vectors.csv"\n{examples}'))
    assert lab.begin("ann").screen["items"][0] in valence


def test_time_away_is_not_taken_for_a_covariate_with_a_slip(lab, judgements, reply):
    lab.serve(judgements("label", 'questions = 2\npick = "random"'))
    for number in range(5):
        person = lab.begin(f"p{number}")
        while (screen := person.screen)["screen"] == "question":
            person.post("answer", **reply("label", screen), away=screen["number"] * (number == 0))
    assert read_answers(lab.export("answers")).log.warnings == ()


def test_a_random_study_asks_about_every_word(lab, judgements, reply, valence):
    lab.serve(judgements("label", 'questions = 8\npick = "random"'))
    ann = lab.begin("ann")
    while (screen := ann.screen)["screen"] == "question":
        ann.post("answer", **reply("label", screen), away=0.5)
    assert sorted(lab.rows("answers", "item")) == sorted(valence)
    assert read_answers(lab.export("answers")).log.warnings == ()


@pytest.mark.parametrize(
    ("damage", "replayed"),
    [
        (lambda content: content, 1),
        (lambda content: content[:-8] + b"\1" * 8, 5),
        (lambda content: content[:5], 5),
    ],
)
def test_a_restart_replays_no_answer_unless_the_saved_learner_is_damaged(
    lab, judgements, reply, monkeypatch, damage, replayed
):
    lab.serve(judgements("select", "questions = 6"))
    ann = lab.begin("ann")
    for _ in range(5):
        ann.post("answer", **reply("select", ann.screen))
    (saved,) = (lab.folder / "study.sqlite-learners").iterdir()
    saved.write_bytes(damage(saved.read_bytes()))
    lab.serve()
    told, tell = [], Learner.tell
    monkeypatch.setattr(Learner, "tell", lambda *given, **more: told.append(tell(*given, **more)))
    ann.post("answer", **reply("select", ann.screen))
    assert len(told) == replayed
    assert ann.screen["screen"] == "done"
    assert not saved.exists()


def test_a_resumed_learner_is_the_same_to_the_last_bit(valence):
    fresh = Learner(valence, seed=3)
    learner = fresh.copy()
    for _ in range(3):
        learner.tell(chosen=learner.ask().items[0], positive=True)
    twin = resumed(fresh, [(one, None) for one in learner.answers], learned_state(learner), 3)
    for one in learner, twin:
        one.tell(chosen=one.ask().items[1], positive=False)
    assert learned_state(twin).tobytes() == learned_state(learner).tobytes()
    assert twin.valence().equals(learner.valence())
    assert (twin.ask(), list(twin.answers)) == (learner.ask(), list(learner.answers))
