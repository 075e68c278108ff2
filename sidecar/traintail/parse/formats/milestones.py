"""These lines tell of a restart, a launch, a trial, a checkpoint or a run's end. They may match anywhere."""

from traintail.parse.formats.format import Format, Table

RESTARTED = Table(
    Format("will restart worker group", "Worker group FAILED. 2/3 attempts left; will restart worker group"),
    Format("Restarting worker group", "[default] Restarting worker group"),
)
# A launcher or a framework prints these once as it starts, so any earlier run in the log is over.
LAUNCHED = Table(
    Format(
        "Setting OMP_NUM_THREADS environment variable for each",
        "Setting OMP_NUM_THREADS environment variable for each process to be 1 in default",
    ),
    Format(r"cmd = \S+ -u -m deepspeed\.launcher", "cmd = /bin/python -u -m deepspeed.launcher.launch"),
    Format("^System environment:$", "System environment:"),  # MMEngine
    Format("Started a local Ray instance", "INFO worker.py:1841 -- Started a local Ray instance."),
    Format("Agent starting run with config:", "wandb.wandb_agent - INFO - Agent starting run with config:"),
)
# A sweep outlives the trials that fail.
CARRIED_ON = Table(
    Format(r"Trial \S+ completed after ", "Trial fit_7a1_00002 completed after 3 iterations"),
    Format("A new study created in ", "A new study created in memory with name: sweep"),
    Format(r"Trial \d+ finished with value", "Trial 4 finished with value: 0.25"),
)
FINISHED = Table(
    Format(
        r"Trial status: (?:\d+ ERROR \| )?\d+ TERMINATED(?: \| \d+ ERROR)?$", "Trial status: 4 TERMINATED"
    ),
    Format("[Tt]raining (?:has |is )?(?:[Cc]omplete|[Ff]inished|[Dd]one)", "Training completed."),
    Format("(?:[Ff]inished|[Dd]one) [Tt]raining", "Finished Training"),
    Format(r"`Trainer\.fit` stopped", "`Trainer.fit` stopped: `max_epochs=3` reached."),
    Format(r"Signaling Trainer to stop\.", "Best score: 0.5. Signaling Trainer to stop."),
    Format("'train_runtime': ", "{'train_runtime': 81.5, 'epoch': 3.0}"),
    Format('"key": "run_stop"', ':::MLLOG {"key": "run_stop", "value": null}'),
    Format(r"Successfully completed\.", "Successfully completed."),
    Format("Loss for final step: ", "INFO:tensorflow:Loss for final step: 0.25."),
    Format(r"Optimization Done\.", "Optimization Done."),
    Format("worker group successfully finished", "[default] worker group successfully finished."),
    Format(r"\d exits successfully\.", "Process 71 exits successfully."),
    Format("[Ss]topping[ _]early", "Stopping early after 12 epochs"),
    Format("End of training", "| End of training | test loss 4.5"),
    Format("Total training time: ", "d2.engine.hooks INFO: Total training time: 2:10:05 (0:00:20 on hooks)"),
    Format(r"^Training time \d+:\d\d:\d\d$", "Training time 2:10:05"),  # torchvision's reference scripts
    Format(r"\d epochs completed in ", "80 epochs completed in 1.5 hours."),  # Ultralytics
    Format("Final validation metrics: ", "Final validation metrics: {'score': 0.5}"),  # verl
    Format(r"\d: early stopping|[Ee]arly stopping (?:triggered|at )", "Epoch 12: early stopping"),
)
CHECKPOINT = Table(
    Format("[Ss]av(?:ing|ed) (?:[a-z]+ ){0,3}[Cc]heckpoint", "Saving model checkpoint to out/500"),
    Format("[Ss]av(?:ing|ed) (?:the |new |best |trained ){0,3}model to ", "Epoch 4: saving model to cp.ckpt"),
    Format("[Cc]heckpoint (?:has been |successfully |was )?saved", "Checkpoint saved"),
    Format("Model (?:weights )?saved (?:in|to) ", "Model weights saved in out/model.bin"),
    Format("Saving current state to ", "Saving current state to out/500"),
    Format("Writing model shards: 100%", "Writing model shards: 100%|####| 1/1 [00:02<00:00,  2.00s/it]"),
    Format("Snapshotting to ", "Snapshotting to binary proto file out/500"),
    Format("Finished (?:asynchronous )?save ", "Finished asynchronous save in 2.5 seconds"),
)
