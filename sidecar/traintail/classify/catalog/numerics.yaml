rules:
  - id: non_finite_loss_abort
    title: Training stopped on NaN or Inf loss
    category: numerics
    severity: error
    blame: code
    patterns:
      - '(?i)loss is (?:-?nan|-?inf|infinite|not finite)\b.{0,40}(?:stopping|stop|aborting|terminating|exiting)'
      - '(?i)invalid loss, terminating training'
      - 'Model diverged with loss = NaN'
      - '(?i)\bnan\b.{0,30}\bloss\b.{0,30}(?:stopping|aborting|terminating) training'
      - 'Monitored metric \S+ = -?(?:nan|inf) is not finite'
      - '(?i)(?:stopping|aborting|terminating) (?:training|the run|early) (?:due to|because of) (?:an? )?(?:nan|non-finite)'
    exception_patterns:
      - '(?i)(?:\b|_)loss(?:es)?(?:\b|_).{0,50}\b(?:nans?|infinite|infinity|inf|not finite|non-?finite|diverged|exploded)\b'
      - '(?i)\b(?:nans?|inf|infinite|non-?finite)\b.{0,50}(?:\b|_)loss(?:es)?\b|NanLoss\w*Error|training (?:has )?diverged'
      - '(?:Rank (?P<rank>\d+)[:,].{0,200})?found (?:NaN|Inf) in local forward loss'
    unless: ['^(?:Key|Attribute|Name|Type|FileNotFound|Import|ModuleNotFound)Error']
    advice: >-
      Resume from a checkpoint before the loss diverged, with a lower learning rate, gradient clipping, or bf16 in place of
      fp16. If it recurs at the same step, inspect that batch, and if always on one GPU, test that GPU.
    examples:
      - 'Loss is nan, stopping training'
      - 'Batch 12: Invalid loss, terminating training'
      - 'ERROR:tensorflow:Model diverged with loss = NaN.'
      - 'NaN loss detected at step 410, stopping training'
      - 'Monitored metric val_loss = nan is not finite. Previous best value was 0.412. Signaling Trainer to stop.'
      - 'FloatingPointError: Loss became infinite or NaN at iteration=812!'
      - 'AssertionError: Rank 5: found NaN in local forward loss calculation. Device: 5, node: gpu7'
      - 'Stopping training due to NaN loss'
    counterexamples:
      - "KeyError: 'loss' not among ['nan', 'acc']"

  - id: non_finite_gradient
    title: NaN or Inf in gradients
    category: numerics
    severity: error
    blame: code
    patterns:
      - 'found (?:NaN|Inf) in local grad norm'
    exception_patterns:
      - 'Function ''\w+'' returned nan values in its \d+th output'
      - '(?i)\bgrad(?:ients?|s|[ _]?norm)?\b.{0,50}\b(?:nans?|inf|infinite|non-?finite|not finite)\b|\b(?:nans?|inf|non-?finite)\b.{0,40}\bgrad(?:ients?|s|[ _]?norm)?\b'
    unless: ['^(?:Key|Attribute|Name|Type)Error|No inf checks were recorded']
    advice: >-
      Find the first operation that gives NaN, with torch.autograd.set_detect_anomaly(True) in PyTorch, and look there for a
      log, square root or division at zero. If the gradient norm had been growing, lower the learning rate, and prefer bf16
      to fp16.
    examples:
      - 'RuntimeError: Rank 3, node gpu7, device 3, iteration 120: Unexpected result nan (message=''found NaN in local grad norm for bucket #0 in backward pass before data-parallel communication collective'')'
      - "RuntimeError: Function 'LogSoftmaxBackward0' returned nan values in its 0th output."
      - 'RuntimeError: The total norm of order 2.0 for gradients from `parameters` is non-finite, so it cannot be clipped.'

  - id: invalid_probabilities
    title: NaN or invalid values in probabilities
    category: numerics
    severity: error
    blame: code
    priority: 1
    patterns:
      - 'probability tensor contains either'
    exception_patterns:
      - '(?i)probabilities contain NaN|invalid multinomial distribution|pvals (?:< 0, pvals > 1 or pvals )?contains NaN'
      - 'Expected (?:parameter|value argument) .{0,300}but found invalid values.{0,400}\b(?:nan|inf)\b'
      - 'Expected parameter \w+ .{0,200}to satisfy the constraint (?:Real\(|IndependentConstraint\(Real|Simplex|GreaterThan\(|PositiveDefinite)'
      - 'The parameter (?:loc|scale|probs|logits) has invalid values|normal expects (?:all elements of )?std >= 0'
    advice: >-
      Check the logits or the distribution's parameters with isfinite() just before sampling, and trace bad values back to
      the weights or the inputs. Diverged weights, fp16 overflow, a fully masked row and a temperature near zero all cause
      this.
    examples:
      - 'RuntimeError: probability tensor contains either `inf`, `nan` or element < 0'
      - 'ValueError: probabilities contain NaN'
      - 'ValueError: Expected parameter loc (Tensor of shape (64, 6)) of distribution Normal(loc: torch.Size([64, 6]), scale: torch.Size([64, 6])) to satisfy the constraint Real(), but found invalid values: tensor([[nan, nan]])'
      - 'ValueError: The parameter loc has invalid values'

  - id: non_finite_values
    title: NaN, Inf or out-of-range value in a tensor
    category: numerics
    severity: error
    blame: unknown
    retry: stop
    priority: -1
    exception_patterns:
      - 'Tensor had (?:NaN|Inf|-Inf|\+Inf)\b|Nan in summary histogram|Infinity in summary histogram|Detected Infinity or NaN|invalid value \((?:nan|inf)\) encountered in'
      - '(?i)\b(?:contains?|containing|has|have|had|found|detected|encountered|produced|returned|is|are|became|becomes)(?: \w+){0,2} [`"'']?(?:nans?|infs|infinity|non-?finite)\b'
      - '(?i)\b(?:nans?|inf|non-?finite)(?: values?| or infs?|/inf)? (?:(?:was|were|is|are) )?(?:detected|found|encountered|occurred|in)\b'
      - 'cannot convert float (?:NaN|infinity) to integer|matrix contains invalid numeric entries|cost matrix is infeasible|range of \[\S*(?:nan|inf)\S*, \S+\] is not finite|The histogram is empty'
      - '^FloatingPointError\b|Unexpected result (?:nan|inf)\b|value cannot be converted to type \S+ without overflow|There are NAN or INF|(?i:must be finite|\b(?:is|are) not finite)'
      - '\bNaNs?\b.{0,30}\b(?:weights|parameters|logits|outputs?|activations|latents|actions?|rewards?|observations?)\b|NansException|(?i:numerical (?:instability|overflow))|all elements of input should be between 0 and 1'
    unless: ['^(?:Key|Attribute|Name|Type|FileNotFound|Import|ModuleNotFound)Error']
    advice: >-
      Check the input data and masks for NaN or Inf if this happens at the first step. If it happens later, training has
      probably diverged, so lower the learning rate or use a wider dtype.
    examples:
      - 'tensorflow.python.framework.errors_impl.InvalidArgumentError: Nan in summary histogram for: conv1/weights'
      - 'ValueError: Input contains NaN, infinity or a value too large for dtype(''float32'').'
      - 'RuntimeError: NaN detected in layer 7 output'
      - 'ValueError: matrix contains invalid numeric entries'
      - 'RuntimeError: value cannot be converted to type at::Half without overflow'
      - 'RuntimeError: all elements of input should be between 0 and 1'

  - id: loss_scale_at_minimum
    title: Loss scale already at minimum
    category: numerics
    severity: error
    blame: code
    priority: 1
    patterns:
      - 'Current loss scale already at minimum'
      - 'Minimum loss scale reached \('
    advice: >-
      Train in bf16 instead of fp16, above all if the weights were trained in bf16. Gradients overflowed at every loss
      scale, so if you must keep fp16, resume from an earlier checkpoint with a lower learning rate.
    examples:
      - 'Exception: Current loss scale already at minimum - cannot decrease scale anymore. Exiting run.'
      - 'FloatingPointError: Minimum loss scale reached (0.0001). Your loss is probably exploding.'

  - id: ill_conditioned_matrix
    title: Singular or ill-conditioned matrix
    category: numerics
    severity: error
    blame: code
    exception_patterns:
      - '(?i)singular matrix|matrix is (?:exactly |numerically )?singular|singular U\b|not positive[- ](?:semi-?)?definite|input matrix is ill-conditioned'
      - '(?i)(?:SVD|Eigenvalues?) did not converge|(?:svd|eigh?)\w*:.{0,60}(?:failed to|did not) converge|Cholesky decomposition was not successful|Input (?:matrix )?is not invertible|\bNotPSDError\b|underflow in dt'
    advice: >-
      Check the solver's input for NaN and for repeated rows. Then add a small value to the diagonal, and compute this step
      in float64.
    examples:
      - 'torch._C._LinAlgError: torch.linalg.solve: The solver failed because the input matrix is singular.'
      - 'numpy.linalg.LinAlgError: SVD did not converge'

  - id: nan_loss
    title: NaN or Inf loss
    category: numerics
    severity: warning
    blame: code
    priority: -2
    traits: [non_finite_loss]
    patterns:
      - '(?i)loss(?:_step|_epoch| \(avg\))?(?:[ :=]|: {1,3}| [:=] )(?:tensor\()?-?(?:nan|inf|infinity)\b'
      - '(?i)loss(?:_step|_epoch)?["'']: ?["'']?(?:nan|-?inf|-?infinity)\b'
      - '(?i)\bloss (?:is|was|became) (?:nan|inf|infinite|not finite)\b'
      - '(?i)(?:nan|inf|non-finite) loss (?:detected|encountered|at )'
      - 'non-finite loss, '
      - 'nan iter\w+: +[1-9]'  # With a longer literal, the block scan would stop at each of Megatron's lines.
      - '_loss", "value": "?(?i:nan|-?infinity)'
    unless:
      - '(?i)\b(?:if|when|whether|unless|no) (?:the )?(?:loss|nan)'
      - '(?i)(?:best|min|max|lowest|last|prev|previous|init|initial)[\w /]{0,12}loss["'']? ?[:=]? {0,3}(?:tensor\()?-?inf'
      - '(?i)Namespace\(|loss ?= ?(?:nan|inf) *#'
      - '\| 0/\d+ \['  # Lightning's bar has no loss before the first step.
    advice: >-
      Check whether the loss is finite again in the next steps. If it is not, the job holds its GPUs without learning, so
      stop it and resume from an earlier checkpoint with a lower learning rate, gradient clipping or bf16.
    examples:
      - 'step 410 loss nan'
      - '500/500 - 12s - loss: inf - accuracy: 0.1000'
      - "{'loss': nan, 'learning_rate': 1e-05, 'epoch': 0.4}"
      - ' iteration 90/ 5000 | number of skipped iterations:   1 | number of nan iterations:   1 |'
      - 'NaN loss detected at step 88, skipping batch'
      - 'Loss is NaN, skipping this batch'
      - 'WARNING: non-finite loss, skipping update'
      - ':::MLLOG {"key": "train_loss", "value": NaN}'
    counterexamples:
      - ' iteration 90/ 5000 | lm loss: 2.1E+00 | number of nan iterations:   0 |'
      - 'Resumed at step 0 with best_val_loss=inf'
      - 'Epoch 1: val_loss improved from inf to 0.41'
      - 'loss info: cross entropy'
      - 'Epoch 0:   0%|          | 0/400 [00:00<?, ?it/s, loss=nan]'

  - id: non_finite_step_skipped
    title: NaN or Inf warning during training
    category: numerics
    severity: warning
    blame: code
    priority: -2
    patterns:
      - 'NaN or Inf found in input tensor'
      - '(?i)(?:nan|inf|non-finite) gradients? detected'
      - '(?i)\bnan detected in \w'
      - 'Non-finite norm encountered in torch\.nn\.utils\.clip_grad_norm_'
      - 'grad_norm is not finite'
      - 'RuntimeWarning: (?:invalid value|overflow|divide by zero) encountered in'
    unless: ['(?i)\b(?:if|when|whether|unless) (?:the )?(?:loss|nan)']
    advice: >-
      Check whether this repeats, and whether the loss is still finite. One bad gradient or metric does no harm if the step
      was skipped, but if the weights are affected, resume from an earlier checkpoint.
    examples:
      - 'NaN or Inf found in input tensor.'
      - 'NaN gradients detected at step 88, skipping batch'
      - 'NaN detected in output of model.layers.3'
      - 'train.py:90: FutureWarning: Non-finite norm encountered in torch.nn.utils.clip_grad_norm_; continuing anyway.'
      - 'WARN: rank 0 grad_norm is not finite: nan'
      - 'metrics.py:12: RuntimeWarning: invalid value encountered in divide'

  - id: loss_scale_collapsing
    title: Loss scale keeps decreasing
    category: numerics
    severity: warning
    blame: code
    priority: 1
    patterns:
      - 'Attempted loss scale: [\d.]+, reducing to \d(?:\.\d+)?(?:$|[^\d.])'
      - '(?:reducing loss scale to|setting loss scale to:) \d(?:\.\d+)?(?:$|[^\d.])'
    advice: >-
      Switch from fp16 to bf16, or resume from an earlier checkpoint with a lower learning rate. Gradients still overflow at
      a loss scale below 10, so training is probably diverging.
    examples:
      - '[deepspeed] OVERFLOW! Rank 0 Skipping step. Attempted loss scale: 8, reducing to 4'
      - 'Gradient overflow.  Skipping step, loss scaler 0 reducing loss scale to 0.5'
    counterexamples:
      - '[deepspeed] OVERFLOW! Rank 0 Skipping step. Attempted loss scale: 65536, reducing to 32768'

  - id: loss_scale_overflow
    title: Gradient overflow, step skipped by the loss scaler
    category: performance
    severity: notice
    blame: code
    patterns:
      - 'OVERFLOW! Rank \d+ Skipping step'
      - 'Gradient overflow\.\s+Skipping step'
      - 'overflow detected, (?:ignoring gradient|setting loss scale)'
      - 'Overflow detected\. Skipping step'
      - 'Grad overflow on iteration'
      - 'Found inf or nan, current scale is'
    advice: >-
      No action is needed. The scaler finds its scale by overflowing now and then, so start with a lower one
      (initial_scale_power in DeepSpeed) or use bf16 to see this less. It matters only if the scale keeps falling.
    examples:
      - '[deepspeed] OVERFLOW! Rank 0 Skipping step. Attempted loss scale: 65536, reducing to 32768'
      - 'Gradient overflow.  Skipping step, loss scaler 0 reducing loss scale to 32768.0'
      - 'NOTE: gradient overflow detected, ignoring gradient, setting loss scale to: 64.0'
      - 'Overflow detected. Skipping step. Attempted loss scale: 65536, reducing to 32768'
      - 'Grad overflow on iteration 3'
      - 'Found inf or nan, current scale is: 32768.0, decrease to: 32768.0*0.5'

  - id: finite_assertion_failed
    title: isnan or isfinite assertion failed
    category: numerics
    severity: error
    blame: code
    priority: -1
    exception_patterns:
      - '^AssertionError\b'
    frames: ['\bassert\b[^\n]*\b(?:isnan|isinf|isfinite|is_nan|is_finite)\(']
    advice: >-
      Inspect the tensor in the assertion, and the inputs if it fails at the first step. If it fails later, training has
      probably diverged, so lower the learning rate or clip gradients.
    examples:
      - |-
        Traceback (most recent call last):
          File "/workspace/model.py", line 88, in forward
            assert not torch.isnan(hidden).any()
        AssertionError
    counterexamples:
      - |-
        Traceback (most recent call last):
          File "/workspace/model.py", line 88, in forward
            assert len(batch) > 0
        AssertionError

  - id: training_step_not_finite
    title: Loss or gradient norm is not finite
    category: numerics
    severity: fatal
    blame: code
    retry: once
    priority: 2
    patterns:
      - 'Assertion `Loss or gradient norm is not finite'
    advice: >-
      Resume from a checkpoint before this step, with a lower learning rate or without its batch. torchtitan checks this on
      the GPU, so the CUDA device-side assert that follows is only how it stops.
    examples:
      - 'TensorCompare.cu:112: _assert_async_cuda_kernel: block: [0,0,0], thread: [0,0,0] Assertion `Loss or gradient norm is not finite on at least one rank at step 410. Stopping training before the optimizer update.` failed.'

  - id: result_not_reproducible
    title: Megatron's rerun gave a different result
    category: numerics
    severity: error
    blame: unknown
    exception_patterns:
      - 'Rank (?P<rank>\d+), node (?P<node>[^\s,]+), device \d+, iteration #?\d+: (?:Possible (?:transient|persistent) error|First rerun: unexpected result is not reproducible)'
    advice: >-
      Run `dcgmi diag -r 3` on the node in the message, and resume without it. Megatron repeated a step that gave a NaN or a
      spike and got another value, which points to silent data corruption unless the step is not deterministic.
    examples:
      - 'ERROR:megatron.core.rerun_state_machine:Rank 3, node gpu7, device 3, iteration #120: Possible transient error!!'

  - id: loss_spike
    title: Loss or gradient spike
    category: numerics
    severity: warning
    blame: code
    exception_patterns:
      - 'Unexpected result [\d.e+]+ .{0,80}\(message=''(?:Spiky loss|found unexpected large grads)'
    advice: >-
      Check whether the loss comes back down in the next steps. If it does not, resume from an earlier checkpoint with a
      lower learning rate, or skip the batches around this step.
    examples:
      - 'ERROR:megatron.core.rerun_state_machine:Unexpected result 11.5 on rank 3 at iteration #120 invocation #1 (message=''Spiky loss'')'
