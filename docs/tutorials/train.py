"""This stands in for a training script. It logs three steps, and then opens a file that does not exist."""

for step in range(1, 101):
    print(f"step {step}/100 loss {2 / step:.3f}", flush=True)
    if step == 3:
        with open("data/shard-2.bin", "rb") as shard:
            shard.read()
