"""CARL among coloured lights."""

import copy
from functools import lru_cache

import numpy as np

from cogbot.experiments.experiment import Check, Run, experiment
from cogbot.geometry.arrays import Floats
from cogbot.neurons import carl
from cogbot.neurons.carl import Network
from cogbot.neurons.rates import rival_pair

MODEL = "neuromodulation"
GREEN, RED, CYAN, MAGENTA = range(carl.CHANNELS)
_EVENT_STEPS, _GAP_STEPS = 25, 10
_DARK = np.zeros((carl.CHANNELS, *carl.CAMERA))


def _lights(colours: tuple[int, ...], random: np.random.Generator) -> Floats:
    """A disc of each colour, side by side."""
    camera = _DARK.copy()
    for colour, column in zip(colours, random.permutation([10, 30]), strict=False):
        camera[colour] = carl.disc(random.uniform(8, 22), column + random.uniform(-2, 2))
    return camera


def _teach(network: Network, good: int, bad: int, random: np.random.Generator) -> None:
    """Ten rewards and ten punishments, in turn."""
    for colour, reward in [(good, 1), (bad, -1)] * 10:
        camera = _lights((colour,), random)
        for step in range(_EVENT_STEPS):
            network.step(camera, reward if step >= _EVENT_STEPS - carl.REWARD_STEPS else 0)
        for _ in range(_GAP_STEPS):
            network.step(_DARK)


@lru_cache(maxsize=10)
def _trained(seed: int) -> Network:
    network = Network(seed)
    _teach(network, GREEN, RED, np.random.default_rng(seed))
    return network


def _networks(run: Run) -> list[Network]:
    return [copy.deepcopy(_trained(10 * run.seed + index)) for index in range(1 if run.quick else 10)]


def _show(network: Network, colours: tuple[int, ...], random: np.random.Generator) -> carl.Action:
    network.rest()
    camera = _lights(colours, random)
    for _ in range(_EVENT_STEPS):
        network.step(camera)
    return network.action


def _share(networks: list[Network], colour: int, action: str, random: np.random.Generator) -> float:
    """Of showings that end in `action`, with the colour alone and beside each neutral one."""
    scenes = [(colour,), *((colour, other) for other in (CYAN, MAGENTA) if other != colour)]
    return float(np.mean([_show(each, scene, random) == action for each in networks for scene in scenes]))


def _tour(network: Network, random: np.random.Generator) -> Floats:
    """At each step through the four colours, twice: the areas' levels, then the sheets' mean activities."""
    network.rest()
    rows = []
    for colour in [GREEN, CYAN, RED, MAGENTA] * 2:
        for camera in [_lights((colour,), random)] * _EVENT_STEPS + [_DARK] * _GAP_STEPS:
            network.step(camera)
            rows.append([*network.levels, *network.sheets.mean(axis=1)])
    return np.array(rows).T


@experiment(MODEL)
def find_flee(run: Run) -> list[Check]:
    """After ten rewards on green and ten punishments on red, the network finds green and flees red.
    Dopamine follows green, and serotonin red."""
    random, networks = np.random.default_rng(run.seed), _networks(run)
    naive = [Network(10 * run.seed + index) for index in range(len(networks))]
    tours = [_tour(network, random) for network in networks]
    panels = run.panels(2)
    for axes, tour, title in zip(
        panels, (tours[0], _tour(naive[0], random)), ("trained", "untrained"), strict=True
    ):
        for colour, name in enumerate(("green", "red", "cyan", "magenta")):
            shown = tour[len(carl.AREAS) + colour] > 0.08
            axes.fill_between(range(len(shown)), 0, shown, color=name, alpha=0.15, linewidth=0)
        axes.plot(tour[carl.VTA], "green", label="dopamine")
        axes.plot(tour[carl.RAPHE], "red", label="serotonin")
        axes.set(title=title, xlabel="step (shaded by the colour in view)", ylabel="mean activity")

    def correlation(area: int, colour: int) -> float:
        return float(
            np.mean([np.corrcoef(each[area], each[len(carl.AREAS) + colour])[0, 1] for each in tours])
        )

    return [
        Check("green is found", _share(networks, GREEN, "find", random), above=0.9),
        Check("red is fled", _share(networks, RED, "flee", random), above=0.9),
        Check("VTA correlates with green", correlation(carl.VTA, GREEN), above=0.8),
        Check("raphe correlates with red", correlation(carl.RAPHE, RED), above=0.8),
        Check("control: cyan gives explore", _share(networks, CYAN, "explore", random), above=0.9),
        Check("control: untrained, green gives explore", _share(naive, GREEN, "explore", random), above=0.9),
    ]


@experiment(MODEL)
def modulator_lesions(run: Run) -> list[Check]:
    """Losing the VTA cuts only Find, losing the raphe only Flee, and losing the basal forebrain neither.
    A double loss is worse than a single one."""
    lesions = {
        "intact": (),
        "BF": ("basal_forebrain",),
        "raphe": ("raphe",),
        "VTA": ("vta",),
        "BF+raphe": ("basal_forebrain", "raphe"),
        "BF+VTA": ("basal_forebrain", "vta"),
    }
    random, networks = np.random.default_rng(run.seed), _networks(run)
    find, flee = dict.fromkeys(lesions, 0.0), dict.fromkeys(lesions, 0.0)
    for name, areas in lesions.items():
        for network in networks:
            network.lesions = areas
            for response, colour, area in ((find, GREEN, carl.FIND), (flee, RED, carl.FLEE)):
                _show(network, (colour,), random)
                response[name] += network.levels[area] / len(networks)
    axes, places = run.panels(1), np.arange(len(lesions))
    axes.bar(places - 0.2, find.values(), 0.4, color="green", label="Find, to green")
    axes.bar(places + 0.2, flee.values(), 0.4, color="red", label="Flee, to red")
    axes.set(
        xticks=places, xticklabels=list(lesions), xlabel="lesion", ylabel="mean activity", ylim=(0, 1.25)
    )
    axes.tick_params(axis="x", labelsize="small")
    return [
        Check("Find kept without VTA", find["VTA"] / find["intact"], below=0.5),
        Check("Flee kept without raphe", flee["raphe"] / flee["intact"], below=0.5),
        Check("control: Flee kept without VTA", flee["VTA"] / flee["intact"], above=0.8),
        Check("control: Find kept without raphe", find["raphe"] / find["intact"], above=0.8),
        Check("Find kept without BF", find["BF"] / find["intact"], above=0.8),
        Check("Flee kept without BF", flee["BF"] / flee["intact"], above=0.8),
        Check("Find without BF and VTA, over VTA alone", find["BF+VTA"] / find["VTA"], below=1),
        Check("Flee without BF and raphe, over raphe alone", flee["BF+raphe"] / flee["raphe"], below=1),
    ]


@experiment(MODEL)
def phasic_snr(run: Run) -> list[Check]:
    """A phasic burst raises the signal-to-noise ratio, so that one stimulus wins. A lesion lowers it."""
    random, networks = np.random.default_rng(run.seed), _networks(run)
    shares = {}
    for name, lesions in (("intact", ()), ("no VTA", ("vta",))):
        shares[name] = 0.0
        for network in networks:
            network.lesions = lesions
            _show(network, (GREEN, CYAN), random)
            shares[name] += float(network.sheets[GREEN].sum() / network.sheets.sum()) / len(networks)
    sheets, *pairs = run.panels(3)
    sheets.bar(list(shares), list(shares.values()))
    sheets.set(title="green beside cyan", ylabel="green's share of sheet activity")
    leads = {}
    for axes, (mode, gains) in zip(
        pairs, {"tonic": (1, 0.5, 0.5), "phasic": (5, 0.1, 1)}.items(), strict=True
    ):
        rates = rival_pair((1.0, 0.7), *gains, random.uniform(-1, 1, (2000, 2)))
        leads[mode] = float(np.mean(rates[:, 0] > rates[:, 1]))
        axes.plot(rates[:100, 0], label="input 1")
        axes.plot(rates[:100, 1], label="input 0.7")
        axes.set(title=f"two units, {mode}", xlabel="step", ylabel="rate")
    return [
        Check("green's share, intact", shares["intact"], above=0.8),
        Check("control: green's share without VTA", shares["no VTA"], below=0.6),
        Check("the stronger unit leads, phasic", leads["phasic"], above=0.95),
        Check("control: the stronger unit leads, tonic", leads["tonic"], below=0.75),
    ]


@experiment(MODEL)
def reward_reversal(run: Run) -> list[Check]:
    """When the rewards are swapped for ten events each, both responses swap (cogbot's extension)."""
    random = np.random.default_rng(run.seed)
    swapped, kept = {}, {}
    for name, networks in (("learning", _networks(run)), ("learning off", _networks(run))):
        for network in networks:
            if name == "learning off":
                network.learning_rate = 0.0
            _teach(network, RED, GREEN, random)
        swapped[name] = min(_share(networks, RED, "find", random), _share(networks, GREEN, "flee", random))
        kept[name] = min(_share(networks, GREEN, "find", random), _share(networks, RED, "flee", random))
    axes = run.panels(1)
    axes.bar([-0.2, 0.8], swapped.values(), 0.4, label="finds red, flees green")
    axes.bar([0.2, 1.2], kept.values(), 0.4, label="finds green, flees red")
    axes.set(xticks=[0, 1], xticklabels=list(swapped), ylabel="share of showings", ylim=(0, 1.25))
    return [
        Check("both responses swap", swapped["learning"], above=0.9),
        Check("control: with learning off, both stay", kept["learning off"], above=0.9),
    ]
