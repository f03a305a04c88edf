"""`PROVIDER:MODEL`: any API that pydantic-ai speaks. Keys and addresses come from its variables."""

import warnings
from contextlib import ExitStack
from functools import partial
from typing import cast

from anyio.from_thread import start_blocking_portal
from pydantic_ai import ModelRequest, ModelResponse, exceptions
from pydantic_ai.direct import model_request
from pydantic_ai.models import infer_model
from pydantic_ai.settings import ModelSettings

from unstale.base.errors import BadInput
from unstale.base.text import one_line
from unstale.lab.subjects.secrets import without_secrets
from unstale.lab.subjects.subject import Answer, Ending, Identity, ProviderError

_ENDINGS: dict[str | None, Ending] = {"length": "cut-off", "content_filter": "refused"}
_LASTING = (exceptions.ModelRequestRejectedError, exceptions.ModelQuotaExceededError)
_PASSING_STATUSES = (408, 409, 429)


class HostedSubject:
    def __init__(self, identity: Identity, target: str, timeout: float) -> None:
        try:
            self._model = infer_model(target)
        except (exceptions.UserError, ImportError, ValueError) as error:
            raise BadInput(
                f"{identity.target} cannot be used: {one_line(without_secrets(str(error)))}"
            ) from None
        given = {"temperature": identity.temperature, "max_tokens": identity.max_tokens}
        self._settings = {name: value for name, value in given.items() if value is not None}
        self._timeout, self._stack = timeout, ExitStack()
        # pydantic-ai drops a setting that a model does not take, and tells of it only by a warning.
        self._warnings = self._stack.enter_context(warnings.catch_warnings(record=True))
        warnings.simplefilter("always")
        self._portal = self._stack.enter_context(start_blocking_portal())
        self._stack.callback(self._portal.call, self._portal.stop, True)

    def ask(self, key: str, prompt: str) -> Answer:
        settings = dict(self._settings)
        try:
            response = self._request(prompt, settings)
        except exceptions.AgentRunError as error:
            status = getattr(error, "status_code", 500)
            if status == 400 and "temperature" in settings and "temperature" in str(error):
                self._settings.pop("temperature", None)
                return self.ask(key, prompt)
            passing = not isinstance(error, _LASTING) and (status >= 500 or status in _PASSING_STATUSES)
            raise ProviderError(one_line(str(error)), passing, getattr(error, "retry_after", None)) from None
        except exceptions.UserError as error:
            raise ProviderError(one_line(str(error))) from None
        if response.finish_reason == "error":
            raise ProviderError("the provider ended its answer with an error", True)
        ignored = " ".join(text for warning in self._warnings if "ignored" in (text := str(warning.message)))
        return Answer(
            text=response.text or "",
            ending=_ENDINGS.get(response.finish_reason, "whole"),
            served_by=response.model_name,
            sent={name: value for name, value in settings.items() if name not in ignored},
            input_tokens=response.usage.input_tokens or None,
            output_tokens=response.usage.output_tokens or None,
        )

    def close(self) -> None:
        self._stack.close()

    def _request(self, prompt: str, settings: dict[str, float]) -> ModelResponse:
        """The SDK's own retries are off, so that every attempt goes through one backoff."""
        whole = cast(ModelSettings, {**settings, "max_retries": 0, "request_timeout": self._timeout})
        messages = [ModelRequest.user_text_prompt(prompt)]
        return self._portal.call(partial(model_request, self._model, messages, model_settings=whole))
