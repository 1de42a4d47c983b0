"""A model at an OpenAI-compatible chat endpoint."""

import json
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self

import httpx2

from ....config.settings import Settings
from ...model.errors import WRONG_SHAPE, Unavailable
from ...network import open_client, route_url
from . import ANSWER_BYTES, NoAnswer, UnusableAnswer

_ABOUT_THE_REQUEST = (400, 413, 422)  # it is too long for the model, say, or a filter has stopped it


@dataclass(frozen=True, kw_only=True)
class ChatEndpoint:
    url: str = field(repr=False)  # the API's base, such as http://localhost:11434/v1
    model: str
    api_key: str | None = field(repr=False)

    @classmethod
    def of(cls, settings: Settings) -> Self:
        key = settings.judge_api_key.get_secret_value() if settings.judge_api_key else None
        return cls(url=str(settings.judge_url), model=settings.judge_model, api_key=key)

    def __str__(self) -> str:
        url = httpx2.URL(self.url)
        return f"{self.model or 'the model'} at {url.scheme}://{url.netloc.decode()}"

    def answer(self, instructions: str, data: str, seconds: float) -> str:
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": data}]
        try:
            body = self._post(json.dumps({"model": self.model, "messages": messages}).encode(), seconds)
        except httpx2.HTTPStatusError as error:
            status = error.response.status_code
            fault = UnusableAnswer if status in _ABOUT_THE_REQUEST else NoAnswer
            raise fault(f"the endpoint answered HTTP {status}") from None
        except (httpx2.TimeoutException, TimeoutError):
            raise NoAnswer(f"the endpoint timed out after {seconds:.3g} s") from None
        except httpx2.ConnectError as error:
            raise NoAnswer(f"the endpoint could not be reached ({error})") from None
        except httpx2.HTTPError as error:  # its message may quote the answer
            raise NoAnswer(f"the endpoint broke off ({type(error).__name__})") from None
        except Unavailable as error:
            raise NoAnswer(str(error).rstrip(".")) from None
        with suppress(*WRONG_SHAPE, RecursionError):
            if isinstance(content := json.loads(body)["choices"][0]["message"]["content"], str):
                return content
        raise UnusableAnswer("the endpoint's answer was no chat completion")

    def _post(self, body: bytes, seconds: float) -> bytes:
        url, deadline, received = route_url(self.url, "/chat/completions"), time.monotonic() + seconds, b""
        if seconds <= 0:
            raise TimeoutError
        with (
            open_client(url, self.api_key) as client,
            client.stream("POST", url, content=body, timeout=seconds) as response,
        ):
            for part in response.raise_for_status().iter_bytes():
                received += part
                if time.monotonic() >= deadline:
                    raise TimeoutError
                if len(received) >= ANSWER_BYTES:
                    break
        return received
