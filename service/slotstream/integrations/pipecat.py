"""A Pipecat processor. Needs the `pipecat` extra."""

# The tests check this file again where Pipecat is installed.
# mypy: disable-error-code="import-not-found", allow-subclassing-any, allow-untyped-calls

from pipecat.frames import frames
from pipecat.processors.frame_processor import FrameDirection, FrameProcessor

from slotstream.calls import Calls
from slotstream.integrations.voice import VoiceCall
from slotstream.replies import Reply


class SlotProcessor(FrameProcessor):
    """Goes right before the user context aggregator, which consumes transcripts. It holds no frame back.

    The event `on_state(processor, reply)` fires for partials and, with `reply.final`, for stored turns.
    """

    def __init__(self, tracker: Calls, session_id: str, *, model: str | None = None) -> None:
        # An interruption empties a processor's queue, which could drop a turn. Direct mode has none.
        super().__init__(enable_direct_mode=True)
        self._register_event_handler("on_state")
        self.call = VoiceCall(tracker, session_id, model=model, on_state=self._announce)
        self._muted = False

    async def process_frame(self, frame: frames.Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        match frame:
            case frames.InterimTranscriptionFrame() if not self._muted:
                self.call.partial(frame.text)
            case frames.TranscriptionFrame() if not self._muted:
                self.call.segment(frame.text)
            # The aggregators send each finished turn back upstream, as they wrote it to the context.
            case frames.LLMContextUserTurnFrame(speculation=False):
                self.call.end_turn(frame.text)
            case frames.LLMContextAssistantTurnFrame():
                self.call.bot_said(frame.text)
            case frames.UserMuteStartedFrame() | frames.UserMuteStoppedFrame():
                self._muted = isinstance(frame, frames.UserMuteStartedFrame)
        await self.push_frame(frame, direction)

    async def cleanup(self) -> None:
        await self.call.close()
        await super().cleanup()

    async def _announce(self, reply: Reply) -> None:
        await self._call_event_handler("on_state", reply)
