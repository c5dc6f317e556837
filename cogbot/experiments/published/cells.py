"""Single cells and their synapses."""

import numpy as np

from cogbot.experiments.experiment import Check, Run, experiment
from cogbot.neurons import hodgkin_huxley as squid
from cogbot.neurons import izhikevich as simple
from cogbot.neurons import plasticity

MODEL = "neurons"


@experiment(MODEL)
def hodgkin_huxley(run: Run) -> list[Check]:
    """The firing rate rises with the current. Under a voltage clamp, the sodium conductance is brief and
    the potassium conductance lasts."""
    firing, clamped = run.panels(2)
    rates = {}
    for current in (2, 10, 30):
        trace = squid.inject(current, 500)
        steady = trace.spike_times[trace.spike_times > 100]
        rates[current] = 1000 / np.diff(steady).mean() if len(steady) > 1 else 0.0
        firing.plot(squid.STEP * np.arange(5000), trace.voltage[:5000], label=f"{current} uA/cm²")
    firing.set(xlabel="time [ms]", ylabel="voltage [mV]")
    _, sodium, potassium = squid.clamp(-9, 12)
    clamped.plot(squid.STEP * np.arange(len(sodium)), sodium, label="sodium")
    clamped.plot(squid.STEP * np.arange(len(sodium)), potassium, label="potassium")
    clamped.set(title="clamped at -9 mV", xlabel="time [ms]", ylabel="conductance [mS/cm²]")
    return [
        Check("control: rate at 2 uA/cm2 [Hz]", rates[2], below=1),
        Check("rate at 10 uA/cm2 [Hz]", rates[10], 0.95 * 68, 1.05 * 68),
        Check("rate at 30 uA/cm2 [Hz]", rates[30], 95, 105),
        Check("sodium left after 12 ms", sodium[-1] / sodium.max(), below=0.1),
        Check("potassium left after 12 ms", potassium[-1] / potassium.max(), above=0.9),
    ]


@experiment(MODEL)
def izhikevich(run: Run) -> list[Check]:
    """The regular cell adapts, the fast one fires faster, the bursting one opens with a burst, and the
    chattering one repeats its bursts."""
    gaps, unprovoked = {}, 0
    for axes, (name, cell) in zip(run.panels(4), simple.CELLS.items(), strict=True):
        driven, resting = simple.inject(cell, 10.0, 300.0), simple.inject(cell, 0.0, 300.0)
        gaps[name] = simple.STEP * np.diff(np.flatnonzero(driven == simple.PEAK))
        unprovoked += int(np.sum(resting == simple.PEAK))
        axes.plot(simple.STEP * np.arange(len(driven)), driven, label="I = 10")
        axes.plot(simple.STEP * np.arange(len(driven)), resting, label="I = 0")
        axes.set(title=name, xlabel="time [ms]", ylabel="voltage [mV]")

    def bursts(name: str) -> int:
        """Runs of spikes under 10 ms apart."""
        return int(np.sum(np.diff((gaps[name] < 10).astype(int), prepend=0) == 1))

    return [
        Check("regular: last interval over first", gaps["regular"][-1] / gaps["regular"][0], above=1.5),
        Check("fast: rate over regular's", gaps["regular"].mean() / gaps["fast"].mean(), above=2),
        Check("bursting: first interval [ms]", gaps["bursting"][0], below=10),
        Check("bursting: bursts", bursts("bursting"), 0, 2),
        Check("chattering: bursts", bursts("chattering"), above=3),
        Check("control: spikes with no current", unprovoked, below=1),
    ]


@experiment(MODEL)
def bcm(run: Run) -> list[Check]:
    """Given two orthogonal inputs, a BCM cell settles on one of them. Hebb's weights grow without bound."""
    random, rate = np.random.default_rng(run.seed), 0.002
    weights = np.tile(random.uniform(0.3, 0.7, 2), (2, 1))  # BCM's, then Hebb's
    threshold, history = 0.0, []
    for pattern in np.eye(2)[random.integers(2, size=12_000)]:
        selective, hebbian = weights @ pattern
        weights[0] += plasticity.bcm(rate, pattern, selective, threshold)
        weights[1] += plasticity.hebb(rate, pattern, hebbian)
        threshold = plasticity.slide_threshold(10 * rate, threshold, selective)
        history.append(weights.copy())
    for rule, (axes, title) in enumerate(zip(run.panels(2), ("BCM", "Hebb"), strict=True)):
        axes.plot(np.array(history)[:, rule])
        axes.set(title=title, xlabel="step", ylabel="response to each input", yscale=("linear", "log")[rule])
    return [
        Check("weaker response over stronger", weights[0].min() / weights[0].max(), below=0.1),
        Check("stronger response", weights[0].max(), 1, 4),  # the fixed point is 2
        Check("control: Hebb's weaker response", weights[1].min(), above=1000),
    ]


@experiment(MODEL)
def stdp(run: Run) -> list[Check]:
    """Spike timing splits the weights towards 0 and their limit, with fewer strong ones at a higher input
    rate. With equal potentiation and depression, they all stay strong."""
    duration = 1e6  # [ms]; the split takes this long, so the quick form shortens only the control
    cases = {
        "10 Hz": (10.0, duration, plasticity.DEPRESSION),
        "40 Hz": (40.0, duration, plasticity.DEPRESSION),
        "10 Hz, equal amplitudes": (10.0, duration / (10 if run.quick else 1), plasticity.POTENTIATION),
    }
    strong, extreme = [], []
    for axes, (title, case) in zip(run.panels(3), cases.items(), strict=True):
        weights, rate = plasticity.stdp_cell(*case, run.seed)
        strong.append(float(np.mean(weights > 0.8)))
        extreme.append(float(np.mean((weights < 0.2) | (weights > 0.8))))
        axes.hist(weights, 20, range=(0, 1))
        axes.set(title=f"{title} (fires at {rate:.0f} Hz)", xlabel="weight over its limit", ylabel="synapses")
    return [
        # An even spread would leave 0.4 in the outer fifths.
        Check("in the outer fifths at 10 Hz", extreme[0], above=0.6),
        Check("in the outer fifths at 40 Hz", extreme[1], above=0.6),
        Check("strong at 10 Hz", strong[0], 0.2, 0.7),
        Check("strong at 40 Hz, over 10 Hz", strong[1] / strong[0], below=0.5),
        Check("control: strong with equal amplitudes", strong[2], above=0.8),
    ]
