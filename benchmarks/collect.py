"""100 simulated participants at once on loopback, with the server killed and restarted midway.

Each acts as the page does: one request at a time, sent again until it is acknowledged. A wait runs
from sending a response to its acknowledgement, and for a judgement on to the next question.
"""

import http.client
import json
import secrets
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from measure import show

from swirlmc.data import read_ratings

PEOPLE, RESPONSES = 100, 20
# The mean seconds between one person's responses.
THINKING = {"fluency": 2, "volunteering": 2, "judgements": 4}
TEXT = 'title = "A benchmark"\nconsent = "Simulated."\ninstructions = "Simulated."\n'
TASKS = {
    "fluency": 'categories = ["animals"]\nseconds = 1000\nfinish_after = 0',
    "volunteering": 'labels = ["golf", "tennis"]\nfinish_after = 0',
    "judgements": f'words = "words.csv"\nvectors = "minilm"\nquestions = {RESPONSES}',
}
SWIRLMC = [sys.executable, "-m", "swirlmc.app", "collect"]


class Server:
    def __init__(self, study):
        self.study, self.port, self.up_since = study, 0, np.inf
        self.start()

    def start(self):
        command = [*SWIRLMC, self.study, "--port", str(self.port), "--json"]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        printed = "".join(iter(lambda: self.process.stdout.readline() or "}\n", "}\n"))
        self.port, self.up_since = json.loads(printed + "}")["port"], time.monotonic()

    def kill(self):
        self.up_since = np.inf
        self.process.kill()
        self.process.wait()


class Participant:
    def __init__(self, number, task, server, halfway):
        self.name, self.task, self.server, self.halfway = f"sim{number}", task, server, halfway
        self.rng, self.key = np.random.default_rng(number), secrets.token_hex(24)
        self.link = http.client.HTTPConnection("127.0.0.1", server.port, timeout=120)
        self.acknowledged, self.waits, self.has_resent = [], [], False

    def send(self, route, **body):
        headers = {"X-Study-Key": self.key, "Content-Type": "application/json"}
        while True:
            try:
                sent = json.dumps(body) if body else None
                self.link.request("POST" if body else "GET", f"/api/{route}", sent, headers)
                reply = self.link.getresponse()
                content = json.loads(reply.read())
            except (OSError, http.client.HTTPException):
                self.link.close()
                self.has_resent = True
                time.sleep(1)
                continue
            assert reply.status == 200, content
            return content

    def take_part(self):
        self.send("join", id=self.name, version=1)
        self.send("start", round=1)
        screen = self.send("screen")
        for number in range(1, RESPONSES + 1):
            time.sleep(THINKING[self.task] * self.rng.uniform(0.5, 1.5))
            began, self.has_resent = time.monotonic(), False
            if self.task == "judgements":
                text, positive = str(self.rng.choice(screen["items"])), self.rng.random() < 0.5
                self.send("answer", number=number, seconds=1.0, chosen=text, positive=positive)
                screen = self.send("screen")
            else:
                text = f"word {number}"
                label = {"label": "golf"} if self.task == "volunteering" else {}
                self.send("response", round=1, uid=text, text=text, seconds=number, **label)
            # A connection to the killed server fails on its next use, however much later that is.
            is_cut_off = self.has_resent or began < self.server.up_since
            self.waits.append((time.monotonic() - began, is_cut_off))
            self.acknowledged.append((self.name, number, text))
            if number == RESPONSES // 2:
                self.halfway.release()
        if self.task != "judgements":
            self.send("end", round=1)
        assert self.send("screen")["screen"] == "done"


def stored(study, task):
    done = subprocess.run([*SWIRLMC, "export", study, "--json"], capture_output=True, check=True)
    columns = {"fluency": ["position", "item"], "volunteering": ["order", "phrase"]}
    table = pd.read_csv(json.loads(done.stdout)["files"][0], keep_default_na=False)
    table = table[["subject", *columns.get(task, ["question", "chosen"])]]
    return list(table.itertuples(index=False, name=None))


def run(task, folder):
    study = folder / f"{task}.toml"
    study.write_text(f"{TEXT}[{task}]\n{TASKS[task]}\n")
    server, halfway = Server(study), threading.Semaphore(0)
    people = [Participant(number, task, server, halfway) for number in range(PEOPLE)]
    with ThreadPoolExecutor(PEOPLE) as pool:
        taking_part = pool.map(Participant.take_part, people)
        for _ in range(PEOPLE // 2):
            assert halfway.acquire(timeout=600)
        server.kill()
        killed = time.monotonic()
        server.start()
        list(taking_part)
    away = server.up_since - killed
    server.kill()

    acknowledged, kept = [one for p in people for one in p.acknowledged], stored(study, task)
    waits, is_cut_off = np.array([wait for person in people for wait in person.waits]).T
    print(f"{task}: {len(acknowledged):,} acknowledged, {len(kept):,} stored; away {away:.1f} s")
    differing = len(set(acknowledged) ^ set(kept)) + len(kept) - len(set(kept))
    show("  Lost, changed or duplicated", differing, most=0)
    for title, own in [("All waits", waits), ("Not cut off", waits[is_cut_off == 0])]:
        median, worst = 1000 * np.percentile(own, [50, 99])
        print(f"  {title} ({len(own):,}): median {median:,.0f} ms, 99th percentile {worst:,.0f} ms")
    show("  99th percentile of all waits, in seconds", np.percentile(waits, 99), most=5)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        pd.Series(read_ratings().words[::7], name="word").to_csv(
            Path(scratch, "words.csv"), index=False
        )
        for name in sys.argv[1:] or TASKS:
            run(name, Path(scratch))
