"""What can go wrong with a viewer, what the reviewer is told, and how often it is tried again."""

from typing import NamedTuple


class Fault(NamedTuple):
    sentence: str
    delays: tuple[float, ...]  # seconds before each new try


FAULTS = {
    # The viewer's own error codes.
    "TOKEN_EXPIRED": Fault("The video's sign-in ran out.", (0, 1, 5)),
    "START_FAILED": Fault(
        "The service refused to share this screen. Your sign-in may lack the right to watch this pool.", (1,)
    ),
    "JOIN_FAILED": Fault("The video call could not be joined. A firewall may be blocking it.", (1, 3, 8)),
    "RECONNECT_FAILED": Fault("The video dropped and could not reconnect.", (1, 5, 15)),
    "API_ERROR": Fault("The screen-sharing service has a fault or cannot be reached.", (2, 5, 15, 30)),
    "IFRAME_LOAD_FAILED": Fault("The video player did not load. A proxy may be blocking it.", (2, 10)),
    "MODE_RESTRICTED": Fault("The video player was set to watch only and refused control.", (0,)),
    "PROTOCOL_MISMATCH": Fault(
        "The video player's parts are of different versions. "
        "Ask your administrator to set the viewer's address to one fixed version.",
        (),
    ),
    # What Handrail notices by itself.
    "SCRIPT_FAILED": Fault("The video player could not be downloaded.", (2, 10)),
    "SCRIPT_UNFIT": Fault(
        "The video player does not accept this computer. "
        "Ask your administrator to check the viewer's address.",
        (),
    ),
    "NO_ANSWER": Fault("The video did not connect.", (1, 10)),
    "DISCONNECTED": Fault("The video was disconnected.", (1, 5, 15)),
    "CRASHED": Fault("The video player crashed.", (0.5, 2, 10)),
    "UNAVAILABLE": Fault("The video cannot be asked for just now.", (2, 5, 15, 30)),
    "UNKNOWN": Fault("The video player reported a fault that Handrail does not know.", (2, 10)),
}
