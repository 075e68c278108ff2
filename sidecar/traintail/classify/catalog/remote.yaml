# Hubs, trackers, object stores and downloads.
rules:
  - id: hub_access_denied
    title: Gated Hugging Face repo or invalid token
    category: remote
    severity: error
    blame: environment
    priority: 1
    exception_patterns:
      - 'GatedRepoError|trying to access a gated repo|Cannot access gated repo|is a gated dataset on the Hub|LocalTokenNotFoundError|Token is required \(`token=True`\)|Invalid user token|Invalid credentials in Authorization header'
    advice: >-
      Set HF_TOKEN in the job to a valid token, and check its account with `hf auth whoami`. For a gated repository, request
      access on its page with that account.
    examples:
      - 'OSError: You are trying to access a gated repo.'

  - id: hub_repository_not_found
    title: Hugging Face repo, revision or file not found
    category: remote
    severity: error
    blame: code
    priority: 1
    exception_patterns:
      - 'RepositoryNotFoundError|Repository Not Found for url|RevisionNotFoundError|\b(Remote)?EntryNotFoundError|is not a local folder and is not a valid model identifier|is not a valid git identifier|doesn''t exist on the Hub'
    advice: >-
      Check the spelling of the repository id, the revision and the file name, and set HF_TOKEN if the repository is
      private. A local path that does not exist is also taken for an id.
    examples:
      - 'OSError: acme/base-7b is not a local folder and is not a valid model identifier listed on the hub'

  - id: hub_unreachable
    title: Hugging Face Hub unreachable and files not cached
    category: remote
    severity: error
    blame: infrastructure
    traits: [owner_acts]
    exception_patterns:
      - 'LocalEntryNotFoundError|OfflineModeIsEnabled|We couldn''t connect to ''|Couldn''t reach |cannot find the requested files in the (local|disk) cache|outgoing traffic has been disabled|Offline mode is enabled'
      - 'cannot find the requested files in the cached path|There was a specific connection error when trying to load'
      - '\bIncompleteSnapshotError\b|does not seem to be served by a Hugging Face Hub endpoint|Distant resource does not seem to be on '
    advice: >-
      Run `hf download REPO` on a machine with internet access, with the same HF_HOME as the job. To let the job download
      instead, unset HF_HUB_OFFLINE and set HTTPS_PROXY if the site needs a proxy.
    examples:
      - 'ConnectionError: Couldn''t reach ''acme/corpus'' on the Hub (ConnectionError)'
      - 'ValueError: Connection error, and we cannot find the requested files in the cached path.'
      - 'huggingface_hub.errors.IncompleteSnapshotError: The cached snapshot for ''acme/base-7b'' (revision ''main'', commit 00ff) is incomplete: 2 file(s) are missing'

  - id: http_refused
    title: HTTP 4xx client error or access refused
    category: remote
    severity: error
    blame: environment
    exception_patterns:
      - '\b4\d\d Client Error|HTTP Error 4\d\d|Client error ''4\d\d|ClientResponseError: 4\d\d|HfHubHTTPError: .*\b4\d\d\b|\b40[13]:? (Unauthorized|Forbidden)|openai\.(error\.)?(Authentication|PermissionDenied|NotFound)Error'
    patterns:
      - 'Cannot retrieve the public link of the file|Too many users have viewed or downloaded this file'
    advice: >-
      Repeat the request from the node with `curl -I URL` and the job's credentials. A 401 or 403 means that the credentials
      or the sharing settings are wrong, and a 404 that the address is wrong or was withdrawn.
    examples:
      - 'Cannot retrieve the public link of the file.'
      - 'urllib.error.HTTPError: HTTP Error 403: Forbidden'

  - id: http_rate_limited
    title: Rate limit exceeded (too many requests)
    category: remote
    severity: error
    blame: infrastructure
    traits: [owner_acts]
    priority: 1
    exception_patterns:
      - '429 Client Error|HTTP Error 429|Too Many Requests|RateLimitError|\(SlowDown\)|Please reduce your request rate|ThrottlingException'
    advice: >-
      Retry with back-off, and send fewer requests: download on one rank and share the cache. Authenticate too (HF_TOKEN for
      Hugging Face), since anonymous clients get lower limits.
    examples:
      - 'requests.exceptions.HTTPError: 429 Client Error: Too Many Requests for url: https://models.example.com/base'

  - id: http_server_error
    title: HTTP 5xx server error
    category: remote
    severity: error
    blame: infrastructure
    traits: [owner_acts]
    exception_patterns:
      - '\b5\d\d Server Error|HTTP Error 5\d\d|Server error ''5\d\d|ClientResponseError: 5\d\d|too many 5\d\d error responses|\b50[234]:? (Bad Gateway|Service Unavailable|Gateway Time-?out)'
    advice: >-
      Run the job again later, since the remote service is down or overloaded. Retry such requests with back-off, so that
      one failure cannot end training.
    examples:
      - 'requests.exceptions.HTTPError: 503 Server Error: Service Unavailable for url: https://models.example.com/base'

  - id: tls_failed
    title: SSL certificate or handshake error
    category: remote
    severity: error
    blame: environment
    retry: once
    exception_patterns:
      - 'CERTIFICATE_VERIFY_FAILED|certificate verify failed|\bSSL(EOF|CertVerification|ZeroReturn)?Error|Problem with the SSL CA cert'
    advice: >-
      Point SSL_CERT_FILE and REQUESTS_CA_BUNDLE at the site's CA bundle, or update the image's certificates. If the
      connection broke instead of being rejected, check HTTPS_PROXY and retry.
    examples:
      - 'ssl.SSLCertVerificationError: [SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed: unable to get local issuer certificate'

  - id: http_connection_failed
    title: HTTP connection failed or timed out
    category: remote
    severity: error
    blame: infrastructure
    traits: [owner_acts]
    priority: -1
    exception_patterns:
      - 'Max retries exceeded with url|HTTPS?ConnectionPool\(host=|Failed to establish a new connection|<urlopen error|Cannot connect to host \S+ ssl|URL fetch failure on|Could not resolve host|Couldn''t resolve host name'
      - '^(requests\.exceptions|urllib3\.exceptions|httpx|httpcore|aiohttp\.client_exceptions)\.\w*(Connect|Timeout|Proxy|Protocol|NameResolution|Disconnected|ReadError)|APIConnectionError|APITimeoutError|Remote end closed connection without response|FSTimeoutError'
      - 'The (read|write) operation timed out|The handshake operation timed out|\bHfHubHTTPError\b'
      - '^(?:httpx|httpcore)2\.\w*(?:Connect|Timeout|Proxy|Protocol|ReadError)'
    advice: >-
      Run `curl -I URL` on the same node to test DNS and the route. Compute nodes often have no internet access, so set
      HTTPS_PROXY or fetch what the job needs beforehand.
    examples:
      - 'urllib.error.URLError: <urlopen error [Errno -3] Temporary failure in name resolution>'
      - 'httpx.ConnectTimeout: timed out'
      - 'TimeoutError: The read operation timed out'
      - |-
        Traceback (most recent call last):
          File "/workspace/fetch.py", line 12, in <module>
            client.get(url)
        httpx2.ReadTimeout: timed out

  - id: http_socket_failed
    title: Network error during an HTTP request
    category: remote
    severity: error
    blame: infrastructure
    traits: [owner_acts]
    priority: 1
    exception_patterns:
      - '^(socket\.(gaierror|timeout)|TimeoutError|Connection(Refused|Reset|Aborted)Error)|Network is unreachable|No route to host|Tunnel connection failed'
    frames:
      - 'urllib3/|urllib/request\.py|http/client\.py|httpcore/|aiohttp/|requests/adapters\.py'
    advice: >-
      Run `curl -I URL` on the same node to test DNS, the proxy and the firewall. The connection belonged to a download or
      an API call, and not to the job's collectives.
    examples:
      - |-
        Traceback (most recent call last):
          File "/venv/urllib3/util/connection.py", line 42, in create_connection
            sock.connect(sa)
        OSError: [Errno 101] Network is unreachable

  - id: download_incomplete
    title: Download failed or incomplete
    category: remote
    severity: error
    blame: infrastructure
    traits: [owner_acts]
    exception_patterns:
      - 'IncompleteRead|ChunkedEncodingError|ContentTooShortError|retrieval incomplete: got only|Consistency check failed: file should be of size|Response payload is not completed|peer closed connection without sending complete message body'
      - 'error occurred while downloading using `hf_transfer`|CAS service error|(?i)\b(failed to|unable to|could not|cannot) download\b|\bdownload (failed|failure)|DownloadError|FileURLRetrievalError|Error downloading \S+'
      - 'Data processing error: .{0,40}(?:CAS|Reqwest|File reconstruction)'
    advice: >-
      Delete the partial file and download it again, best in a step before the job. If Hugging Face transfers keep failing,
      raise HF_HUB_DOWNLOAD_TIMEOUT or set HF_HUB_DISABLE_XET=1.
    examples:
      - 'urllib3.exceptions.IncompleteRead: IncompleteRead(1024 bytes read, 4096 more expected)'
      - 'RuntimeError: Failed to download the archive after 3 attempts'
      - 'RuntimeError: Data processing error: File reconstruction error: request failed'

  - id: object_store_denied
    title: Object store access denied or credentials missing
    category: remote
    severity: error
    blame: environment
    priority: 1
    exception_patterns:
      - 'NoCredentialsError|Unable to locate credentials|An error occurred \((403|401|AccessDenied\w*|InvalidAccessKeyId|SignatureDoesNotMatch|ExpiredToken\w*|InvalidToken)\)|AWS Error ACCESS_DENIED|PermissionError: (Access Denied|Forbidden)'
      - 'google\.auth\.exceptions\.|does not have storage\.\w+\.\w+ access|api_core\.exceptions\.(Forbidden|Unauthorized|PermissionDenied)|ClientAuthenticationError|AuthorizationPermissionMismatch'
      - 'The (?:provided|security) token (?:has|included in the request is) (?:expired|invalid)|The AWS Access Key Id you provided does not exist|The request signature we calculated does not match'
    advice: >-
      Check which identity the job has, for example with `aws sts get-caller-identity` or `gcloud auth list`, and that the
      bucket's policy allows it. If access worked earlier in the run, use credentials that renew themselves.
    examples:
      - 'botocore.exceptions.NoCredentialsError: Unable to locate credentials'
      - 'google.auth.exceptions.DefaultCredentialsError: Your default credentials were not found.'
      - 'PermissionError: The provided token has expired.'

  - id: object_store_failed
    title: Object store request failed
    category: remote
    severity: error
    blame: infrastructure
    traits: [owner_acts]
    exception_patterns:
      - 'An error occurred \(\w+\) when calling the \w+ operation|Could not connect to the endpoint URL|(Read|Connect) timeout on endpoint URL|^boto(core|3)\.exceptions\.|AWS Error [A-Z_]+'
      - 'Error executing an HTTP request|gcsfs\.retry\.HttpError|google\.(api_core|cloud)\.exceptions\.|google\.resumable_media\.|azure\.core\.exceptions\.|All \d+ retry attempts failed'
      - 'The specified bucket does not exist|\bS3Exception\b|\bminio\.error\.\w+|\bCURL error .{0,300}(?:gs|s3)://|(?:gs|s3)://.{0,300}\bCURL error'
    advice: >-
      Check the bucket, key, region and endpoint in the message by listing the object from the same node. For timeouts and
      server errors, allow more retries (AWS_MAX_ATTEMPTS for S3).
    examples:
      - 'botocore.exceptions.ClientError: An error occurred (NoSuchBucket) when calling the GetObject operation: The specified bucket does not exist'
      - 'tensorflow.python.framework.errors_impl.UnavailableError: Error executing an HTTP request: HTTP response code 503'
      - 'FileNotFoundError: The specified bucket does not exist'
      - 'ValueError: UNAVAILABLE: Error reading "gs://runs/100/.zarray": CURL error Timeout was reached'

  - id: tracker_login_failed
    title: Experiment tracker API key missing or invalid
    category: remote
    severity: error
    blame: environment
    priority: 1
    exception_patterns:
      - 'api_key not configured|No API key configured|API key must be \d+|wandb\.errors\.(errors\.)?AuthenticationError|user is not logged in|Neptune(Missing|Invalid)ApiToken|Comet\S* requires an API key'
      - 'swanlab\.error\.KeyFileError|MissingConfigError: It seems ClearML is not configured'
    advice: >-
      Set WANDB_API_KEY, or your tracker's own variable, in the job's environment, since a batch job cannot prompt for a
      key. To train without logging in to W&B, set WANDB_MODE=offline.
    examples:
      - 'wandb.errors.UsageError: api_key not configured (no-tty). call wandb.login(key=[your_api_key])'
      - 'clearml.backend_api.session.defs.MissingConfigError: It seems ClearML is not configured on this machine!'

  - id: tracker_failed
    title: Experiment tracker unreachable or request refused
    category: remote
    severity: error
    blame: infrastructure
    traits: [owner_acts]
    exception_patterns:
      - '\bCommError|Run initialization has timed out|Error communicating with (the )?wandb process|Timed out waiting for wandb service|ServiceStart(Timeout|Process)Error|InitStartError|WandbServiceConnectionError'
      - 'mlflow\.exceptions\.RestException|API request to (endpoint )?\S+ failed with'
      - 'wandb\.sdk\.\S*(MailboxError|ManagerConnection\w*Error)'
      - 'failed to upsert bucket|W&B process failed to launch|Error while calling W&B API'
      - '\bWandb(?:Api|Attach)FailedError\b'
    advice: >-
      Check that the node can reach the tracker's server, and that the project or experiment exists and accepts this
      account. With W&B, set WANDB_MODE=offline to keep training, and upload later with `wandb sync`.
    examples:
      - 'wandb.errors.CommError: Run initialization has timed out after 90.0 sec.'
      - 'mlflow.exceptions.MlflowException: API request to endpoint /api/2.0/mlflow/runs/create failed with error code 403 != 200'
      - 'wandb.sdk.lib.mailbox.MailboxError: transport failed'
      - 'wandb.run_manager.LaunchError: W&B process failed to launch, see: wandb/debug.log'
      - 'wandb.sdk.lib.service.service_connection.WandbApiFailedError: Failed to execute API request: the service process is not running.'
