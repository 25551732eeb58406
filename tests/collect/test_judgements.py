"""Live questions are those of a `Learner`, and the export holds the answers that it was told."""

import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import replace

import pytest

from swirlmc.app.collect.learners import History, LearnerCache, least_shown
from swirlmc.app.collect.study import read_study
from swirlmc.data import Answer, read_answers
from swirlmc.inference import Learner
from swirlmc.inference.choices.learner import learned_state, resumed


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
            answers.append(Answer(turn.items, **{["positive", "negative"][who - 1]: turn.items}))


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


@pytest.mark.parametrize(("size", "count"), [(1, 36), (4, 36), (4, 9), (3, 7)])
def test_random_questions_show_every_word_evenly_and_none_twice_running(size, count):
    words, firsts = tuple(map(str, range(count))), set()
    for seed in range(10):
        answers, shown = [], Counter(dict.fromkeys(words, 0))
        for _ in range(3 * count):
            items = least_shown(words, size, History(1, seed, answers))
            assert len(set(items) - set(answers[-1].shown if answers else ())) == size
            answers.append(Answer(items))
            shown.update(items)
            assert max(shown.values()) - min(shown.values()) <= 1
        firsts.add(answers[0].shown)
    assert len(firsts) > 5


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
    monkeypatch.setattr(Learner, "tell", lambda *given: told.append(tell(*given)))
    ann.post("answer", **reply("select", ann.screen))
    assert len(told) == replayed
    assert ann.screen["screen"] == "done"
    assert not saved.exists()


def test_a_resumed_learner_is_the_same_to_the_last_bit(valence):
    fresh = Learner(valence, seed=3)
    learner = fresh.copy()
    for _ in range(3):
        learner.tell(chosen=learner.ask().items[0], positive=True)
    twin = resumed(fresh, list(learner.answers), learned_state(learner), 3)
    for one in learner, twin:
        one.tell(chosen=one.ask().items[1], positive=False)
    assert learned_state(twin).tobytes() == learned_state(learner).tobytes()
    assert twin.valence().equals(learner.valence())
    assert (twin.ask(), list(twin.answers)) == (learner.ask(), list(learner.answers))
