"""S3's calls, one request each. The helpers of s3fs ask about an object up to four times before they read it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import IO, Any

import aiohttp
import botocore.exceptions
import fsspec.asyn
import s3fs

from tracelake.errors import LakeError, TransientError

Reply = dict[str, Any]

_BLOCK_BYTES = 1 << 20
_UNREACHED = (
    botocore.exceptions.ConnectionError,
    botocore.exceptions.HTTPClientError,
    botocore.exceptions.IncompleteReadError,
    aiohttp.ClientError,
)
# A conflict with another conditional write, too many requests, and the server's own faults.
_PASSING_STATUSES = (409, 429, 500, 502, 503, 504)


@dataclass(frozen=True)
class Bucket:
    name: str

    @property
    def files(self) -> Any:
        return _file_system(os.getpid(), *sorted(item for item in os.environ.items() if item[0].startswith("AWS_")))

    def call(self, method: str, **arguments: Any) -> Reply:
        with self.reaching():
            return dict(self.files.call_s3(method, Bucket=self.name, **arguments))

    def pages(self, prefix: str, **arguments: str) -> Iterator[Reply]:
        """Of a listing. A bucket that does not exist has none."""
        try:
            while True:
                yield (page := self.call("list_objects_v2", Prefix=prefix, **arguments))
                if not page["IsTruncated"]:
                    return
                arguments["ContinuationToken"] = page["NextContinuationToken"]
        except FileNotFoundError:
            return

    def head(self, key: str) -> Reply | None:
        try:
            return self.call("head_object", Key=key)
        except FileNotFoundError:
            return None

    def download(self, key: str, target: IO[bytes], limit: int = -1) -> Reply:
        """The whole object, or its first `limit` bytes."""
        files, part = self.files, {"Range": f"bytes=0-{limit - 1}"} if limit > 0 else {}

        async def stream() -> Reply:
            reply: Reply = await files._call_s3("get_object", Bucket=self.name, Key=key, **part)
            try:
                while block := await reply["Body"].read(_BLOCK_BYTES):
                    target.write(block)
            finally:
                reply["Body"].close()
            return reply

        try:
            with self.reaching():
                return dict(fsspec.asyn.sync(files.loop, stream))
        except OSError as error:
            # An empty object has no first byte.
            if part and status_of(error) == 416:
                return self.download(key, target)
            raise

    def put_if(self, key: str, content: bytes, **condition: str) -> Reply | None:
        """None if the condition does not hold, which stores say in different words but with one status."""
        try:
            return self.call("put_object", Key=key, Body=content, **condition)
        except OSError as error:
            if status_of(error) == 412 or ("IfMatch" in condition and status_of(error) == 404):
                return None
            raise

    @contextmanager
    def reaching(self) -> Iterator[None]:
        try:
            yield
        except (OSError, botocore.exceptions.BotoCoreError, aiohttp.ClientError) as error:
            if isinstance(error, _UNREACHED) or status_of(error) in _PASSING_STATUSES:
                raise TransientError(f"cannot reach s3://{self.name}: {error}") from error
            if isinstance(error, OSError):
                raise
            raise LakeError(f"cannot use s3://{self.name}: {error}") from error


def status_of(error: Exception) -> int | None:
    """HTTP's, if the store gave one."""
    status: int | None = getattr(error.__cause__, "response", {}).get("ResponseMetadata", {}).get("HTTPStatusCode")
    return status


@cache
def _file_system(*process_and_settings: object) -> Any:
    # Huawei OBS and older MinIO refuse the checksums that AWS's clients have come to add. Manifests hold our own.
    checksums = {
        name: os.environ.get(f"AWS_{name.upper()}", "when_required")
        for name in ("request_checksum_calculation", "response_checksum_validation")
    }
    # A cached listing would miss what other clients write.
    files = s3fs.S3FileSystem(use_listings_cache=False, skip_instance_cache=True, config_kwargs=checksums)
    # botocore tries five times itself, and s3fs would do all of that five times.
    files.retries = 2
    return files
