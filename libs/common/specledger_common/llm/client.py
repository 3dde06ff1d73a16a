"""Asks a model for a value of a Pydantic type: cached, within budget, and repaired once.

async with open_http(settings) as http:
    session = Session(settings, Account(tenant, blobs, counters))
    server = Server(settings.llm_model, settings, http)
    answer = await session.ask(server, Request(prompt, {"text": text}, Answer))
"""

import hashlib
import json
from dataclasses import dataclass, field, replace

from specledger_common.llm import metrics
from specledger_common.llm.accounts import Account, Record
from specledger_common.llm.apis import Chat, Reply
from specledger_common.llm.failures import Inconsistent, Overflow, Unanswered
from specledger_common.llm.prompts import estimate_tokens
from specledger_common.llm.requests import Request
from specledger_common.llm.schemas import A, parse_answer
from specledger_common.llm.server import Server
from specledger_common.llm.settings import ModelSettings
from specledger_common.reading import ModelCall
from specledger_common.values import digest

_REPAIRABLE = ("failed", "invalid")


@dataclass
class Session:
    """The questions about one document, which share its token cap."""

    settings: ModelSettings
    # Without one, nothing is cached or tallied.
    account: Account | None = None
    # A higher round asks again what failed in a lower one.
    round: int = 0
    calls: list[ModelCall] = field(default_factory=list)

    async def ask(self, server: Server, request: Request[A]) -> A:
        """Raises `Unanswered`, or `Postponed` where the server or the day's budget is out."""
        chat = request.chat()
        self._check_cap(server)
        key = _key(server, chat)
        record = await self.account.recall(key) if self.account else None
        cached = record is not None and (not record.failure or record.round >= self.round)
        if record and cached:
            metrics.CALLS.labels(server.model, "cached").inc()
        else:
            record = await self._converse(server, request, chat)
            if self.account:
                await self.account.remember(key, record)
        self.calls.append(
            ModelCall(
                model=server.model,
                prompt_version=request.prompt.version,
                prompt_tokens=record.prompt_tokens,
                completion_tokens=record.completion_tokens,
                cached=cached,
            )
        )
        if record.failure:
            raise Overflow() if record.failure[0] == "overflow" else Unanswered(*record.failure)
        return parse_answer(record.text, request.answer, request.context)

    def _check_cap(self, server: Server) -> None:
        """Cached answers count too, so that a document reads the same on every rerun."""
        cap = self.settings.llm_document_tokens
        if sum(call.prompt_tokens + call.completion_tokens for call in self.calls) >= cap:
            metrics.CALLS.labels(server.model, "over_budget").inc()
            raise Unanswered(
                "over_budget", f"The model has used the {cap:,} tokens that one document may take."
            )

    async def _converse(self, server: Server, request: Request[A], chat: Chat) -> Record:
        replies = [await self._call(server, request, chat)]
        if (fault := replies[0].fault) and fault.outcome in _REPAIRABLE:
            try:
                replies.append(await self._call(server, request, _repair(chat, fault)))
                fault = replies[1].fault
            except Overflow:
                pass  # There is no room for a repair, so the first fault stands.
        return Record(
            text="" if fault else replies[-1].text,
            failure=(fault.outcome, fault.reason) if fault else None,
            round=self.round,
            prompt_tokens=sum(reply.prompt_tokens for reply in replies),
            completion_tokens=sum(reply.completion_tokens for reply in replies),
        )

    async def _call(self, server: Server, request: Request[A], chat: Chat) -> Reply:
        size = sum(estimate_tokens(turn.text) for turn in chat.turns)
        if size > self.settings.llm_context_tokens - self.settings.llm_answer_tokens:
            metrics.CALLS.labels(server.model, "overflow").inc()
            raise Overflow()
        if self.account:
            await self.account.check_budget(self.settings.llm_daily_tokens)
        reply = _judged(await server.complete(chat), request, size)
        metrics.CALLS.labels(server.model, reply.fault.outcome if reply.fault else "ok").inc()
        metrics.TOKENS.labels(server.model, "prompt").inc(reply.prompt_tokens)
        metrics.TOKENS.labels(server.model, "completion").inc(reply.completion_tokens)
        if self.account:
            tokens = reply.prompt_tokens + reply.completion_tokens
            await self.account.charge(tokens, failed=reply.fault is not None)
        return reply


def _judged(reply: Reply, request: Request[A], size: int) -> Reply:
    """Estimates stand in where a server reports no usage, so that the caps still hold."""
    reply = replace(
        reply,
        prompt_tokens=max(reply.prompt_tokens, 0) or size,
        completion_tokens=max(reply.completion_tokens, 0) or estimate_tokens(reply.text),
    )
    if reply.fault is None:
        try:
            parse_answer(reply.text, request.answer, request.context)
        except Unanswered as fault:
            return replace(reply, fault=fault)
    return reply


def _repair(chat: Chat, fault: Unanswered) -> Chat:
    """Still one question, since a server that is short of room drops whole turns in silence."""
    instructions, question = chat.turns
    demand = f"Try again. {fault.reason}"
    if not isinstance(fault, Inconsistent):
        # The schema is longer than most questions, so it is spelt out only where it was ignored.
        demand += f" Give only a JSON object by: {json.dumps(chat.schema)}"
    return Chat([instructions, replace(question, text=f"{question.text}\n{demand}")], chat.schema)


def _key(server: Server, chat: Chat) -> str:
    images = [hashlib.sha256(image).hexdigest() for turn in chat.turns for image in turn.images]
    return digest(server.model, chat.schema, *(turn.text for turn in chat.turns), *images)
