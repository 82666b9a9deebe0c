"""Compares the encoder with sentence-transformers: encoder_compare.py PROBE [EMULATED PROBE].

Each argument is a command that runs encoder_probe.go. An emulated one gets fewer texts.
"""

import json
import shlex
import subprocess
import sys
from typing import Any

import numpy as np

from encoder_texts import ODD, QUERIES, SENTENCES, characters, texts

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"

LEAST_COSINE = 0.99
SCORE_TOLERANCE = 0.25  # of a logit, whose range is about 22


def ask(probe: str, **request: Any) -> Any:
    run = subprocess.run(shlex.split(probe), input=json.dumps(request), stdout=subprocess.PIPE, text=True, check=True)
    return json.loads(run.stdout)


def report(ok: bool, line: str) -> bool:
    print("ok  " if ok else "FAIL", line, flush=True)
    return ok


def compare_embedder(name: str, probes: list[str]) -> list[bool]:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(name, device="cpu")
    inputs = texts(5000) + characters()
    want_ids = model.tokenizer(inputs, truncation=True, max_length=model.max_seq_length)["input_ids"]
    got_ids = ask(probes[0], model=name, tokenize=inputs)["Tokens"]
    wrong = [text[:60] for text, got, want in zip(inputs, got_ids, want_ids, strict=True) if got != want]
    results = [report(not wrong, f"{name}: other ids for {len(wrong)} of {len(inputs)} texts {wrong[:10]!a}")]

    inputs = texts(300)
    want = model.encode(inputs, normalize_embeddings=True, batch_size=8)
    for probe, count in zip(probes, [len(inputs), len(SENTENCES + ODD)]):
        cosines = (np.array(ask(probe, model=name, embed=inputs[:count])["Vectors"]) * want[:count]).sum(axis=1)
        worst = f"worst {cosines.min():.5f} for {inputs[cosines.argmin()][:30]!a}"
        results.append(report(cosines.min() >= LEAST_COSINE, f"{name}, {probe}: mean cosine of {count} {cosines.mean():.5f}, {worst}"))
    return results


def compare_reranker(probes: list[str]) -> list[bool]:
    from sentence_transformers import CrossEncoder

    cases = [(query, SENTENCES + ODD[:16], 512) for query in QUERIES]
    cases += [(QUERIES[0], ODD[16:], 512), (QUERIES[1], SENTENCES, 16), (" ".join(SENTENCES[:3]), SENTENCES, 32)]
    models = {limit: CrossEncoder(RERANKER, device="cpu", max_length=limit) for limit in {case[2] for case in cases}}
    wanted = [models[limit].predict([(query, p) for p in passages]) for query, passages, limit in cases]
    results = []
    for probe, count in zip(probes, [len(cases), 2]):
        answer = ask(probe, model=RERANKER, score=[{"query": q, "passages": p, "limit": n} for q, p, n in cases[:count]])
        pairs = [(np.array(got), want) for got, want in zip(answer["Scores"], wanted)]
        errors = np.concatenate([abs(got - want) for got, want in pairs])
        # The widest gap in the reference between two passages that come out in the other order.
        swapped = max(((want[:, None] - want) * (got[:, None] < got)).max() for got, want in pairs)
        line = f"mean error of {len(errors)} {errors.mean():.3f}, worst {errors.max():.3f}, widest swap {swapped:.3f}"
        results.append(report(max(errors.max(), swapped) <= SCORE_TOLERANCE, f"{RERANKER}, {probe}: {line}"))
    return results


if __name__ == "__main__":
    commands = sys.argv[1:]
    sys.exit(not all(compare_embedder(ENGLISH, commands) + compare_embedder(MULTILINGUAL, commands) + compare_reranker(commands)))
