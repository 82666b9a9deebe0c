"""Times the English encoder and the reranker beside ONNX Runtime: encoder_speed.py PROBE.

Figures are CPU time on one thread, tokenising included, and fail nothing.
"""

import os
import statistics
import sys
import time

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from encoder_compare import ENGLISH, RERANKER, ask
from encoder_texts import SENTENCES

ONNX = ("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx")


def main(probe: str) -> None:
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    tokenizer = Tokenizer.from_file(hf_hub_download(ENGLISH, "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(hf_hub_download(*ONNX), options)
    prose = " ".join(SENTENCES[:6] * 5)
    ends = [end for _, end in tokenizer.encode(prose, add_special_tokens=False).offsets]

    def onnx_seconds(text: str) -> float:
        start = time.process_time()
        ids = np.array([tokenizer.encode(text).ids])
        session.run(None, {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)})
        return time.process_time() - start

    one_thread = f"env GOMAXPROCS=1 {probe}"
    for tokens in (14, 20, 32, 80, 256):
        inputs = [prose[: ends[tokens - 3]]] * (1000 // tokens)
        ours: list[float] = []
        theirs: list[float] = []
        for _ in range(3):  # in turns, so that both meet the same load
            ours += ask(one_thread, model=ENGLISH, embed=inputs)["CPU"]
            theirs += map(onnx_seconds, inputs)
        print(f"embed {tokens} tokens: median {statistics.median(ours) * 1e3:.2f} ms; ONNX Runtime int8 {statistics.median(theirs) * 1e3:.2f} ms")

    answer = ask(probe, model=RERANKER, score=[{"query": "Where does my sister live?", "passages": [prose[: ends[79]]] * 50}] * 7)
    cpu, wall = (statistics.median(answer[clock]) * 1e3 for clock in ("CPU", "Wall"))
    print(f"rerank 50 passages of 80 tokens: median {cpu:.0f} ms of CPU, {wall:.0f} ms on {os.cpu_count()} cores")


if __name__ == "__main__":
    main(sys.argv[1])
