"""What each lesson says. It imports no model, so that a student can read while the model loads."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Lesson:
    """`figure` names the module of app.learn whose `show` draws the figure and returns the `Answer`."""

    figure: str
    name: str
    title: str
    idea: str
    equation: str
    symbols: tuple[tuple[str, str], ...]
    source: str
    question: str
    choices: tuple[str, ...]


@dataclass(frozen=True)
class Answer:
    choice: int  # from 0
    reason: str  # Markdown, with any of the user's text escaped


LESSONS = (
    Lesson(
        "segments",
        "Segments",
        "A reply is written one segment at a time",
        "People mix small talk with facts. This model splits a reply into **segments**, and gives each to "
        "one **module**. The modules are all the same transformer decoder. What differs is the part of the "
        "encoder's output that cross-attention may see, and whether a style's adapters are switched on.",
        r"""\mathbf h_t^l = \begin{cases}
        \mathrm{Layer}(\mathbf h_t^{l-1}, \mathbf H, \mathbf C) & z_t = 0 \\
        \mathrm{Layer}(\mathbf h_t^{l-1}, \mathbf H, \mathbf K) & z_t = 1 \\
        \mathrm{Layer}_{adp}(\mathbf h_t^{l-1}, \mathbf H, \mathbf K) & z_t \ge 2 \end{cases}""",
        (
            ("z_t", "the module at token $t$: 0 is *context*, 1 is *plain*, and the rest are styles"),
            (r"\mathbf h_t^l", "the decoder's state at token $t$, after layer $l$"),
            (r"\mathbf H", "its states at the earlier tokens, for self-attention"),
            (r"\mathbf K, \mathbf C", "the encoder's states over the knowledge, and over the conversation"),
            (r"\mathrm{Layer}_{adp}", "a decoder layer with that style's adapters"),
        ),
        "Zhao et al. (2022), equations 4 to 6",
        "The context module's cross-attention to the knowledge is masked. Can the fact still affect the "
        "words that it writes?",
        ("No, never", "Only after another module has spoken", "Yes, from the first word"),
    ),
    Lesson(
        "boundaries",
        "Boundaries",
        "Nobody marks the boundaries, so the model guesses them",
        "Training data has no segments, and there are too many ways to cut a response to sum over. So a "
        "**posterior**, which reads the whole response, proposes a cut. The **prior**, which sees only the "
        "words so far, learns to follow it. Both raise one lower bound on the likelihood: the **ELBO**. "
        "Rough labels from a parser get them started.",
        r"""\begin{aligned} \log p(R) \ge \mathbb E_q \sum_t \Big[ & \log p(r_t \mid r_{<t}, z_t) \\[-0.6em]
        & - m_{t-1} \, \mathrm{KL}\big(q(z_t) \,\|\, p(z_t)\big) \\
        & - \mathrm{KL}\big(q(m_t) \,\|\, p(m_t)\big) \Big] \end{aligned}""",
        (
            ("R, r_t", "the response and its token $t$; the knowledge and the conversation are given"),
            ("m_t, z_t", "1 if a segment ends at $t$; the module that writes $t$"),
            ("q, p", r"the posterior and the prior; $\mathrm{KL}$ is how far apart they are"),
            (
                r"\tau",
                r"the Gumbel temperature. Training draws $\tilde m = \sigma((\mathrm{logit}\, q + g) / "
                r"\tau)$ with noise $g$, rounds it to $m$, and takes gradients through $\tilde m$",
            ),
        ),
        "Zhao et al. (2022), equation 7",
        "You raise the Gumbel temperature from 0.1 to 5. What happens to the boundaries that are drawn?",
        ("They stay exactly the same", "There are more of them", "They become coin flips"),
    ),
    Lesson(
        "adapters",
        "Adapters",
        "A style is a small detour in a frozen network",
        "To sound pleased or scornful, the model does not need new knowledge of English. Each style adds "
        "**adapters**: two narrow layers after the cross-attention and after the feed-forward block of every "
        "decoder layer. They act only inside that style's segments, and scaling their output makes a dial.",
        r"\mathbf x' = \mathbf x + s r \, \mathbf W_{up} \, "
        r"\mathrm{GELU}(\mathbf W_{down} \, \mathbf x / r)",
        (
            (r"\mathbf x, \mathbf x'", "a block's output, 768 numbers, before and after the adapter"),
            (r"\mathbf W_{down}", "squeezes 768 numbers into 32 (biases are left out here)"),
            (r"\mathbf W_{up}", "spreads the 32 back over 768; each style has its own pairs"),
            ("r", r"the root mean square of $\mathbf x$, which grows from layer to layer"),
            ("s", "the strength: 1 in training, and 0 outside the style's segments"),
        ),
        "The adapter inside equation 6 of Zhao et al. (2022); $s$ and $r$ are Segue's additions",
        "How many weights do one style's adapters hold, next to the Flan-T5 model that they steer?",
        ("About 0.01%", "About 0.5%", "About 10%", "About as many"),
    ),
    Lesson(
        "structure",
        "Structure",
        "Structure can be counted, and F1 cannot see it",
        "An encyclopedia and a friend can know the same fact, and give it different room. That habit is the "
        "**structure**. Two shares measure it: of the segments that are knowledge, and of the words. Papers "
        "rank models by **F1**, which only counts words shared with one reference, and so is easy to game.",
        r"""\begin{gathered} \mathrm{pklg} = \frac{|S_K|}{|S|} \qquad
        \mathrm{lklg} = \frac{\sum_{s \in S_K} |s|}{\sum_{s \in S} |s|} \\[0.4em]
        \mathrm{F1} = \frac{2 \, |A \cap B|}{|A| + |B|} \end{gathered}""",
        (
            ("S, |s|", "a reply's segments, and the number of words in one"),
            ("S_K", "the segments with at least half of their content words in the knowledge"),
            ("A, B", "the words of the reply and of the reference, without *a*, *an* and *the*"),
        ),
        "Zhao et al. (2022), sections 4.2 and 4.3",
        "Take the reference and sort its words alphabetically. What F1 does that nonsense score, out of 100?",
        ("0", "About 50", "100"),
    ),
    Lesson(
        "directions",
        "One ranker",
        "Reading and writing can share their preferences",
        "In Dutch, the phrase before the verb may be the subject or the object. A reader must choose between "
        "**readings** of a sentence, and a writer between **word orders** for a meaning. Both are choices "
        "among derivations, so one **ranker**, with one weight per feature, can make both.",
        r"p(d \mid c) = \frac{1}{Z(c)} \exp \sum_i \lambda_i \, f_i(c, d)",
        (
            ("c", "what is given: a sentence in parsing, a meaning in generation"),
            ("d", "a derivation, which pairs a sentence with a meaning"),
            ("f_i", "a feature of it, such as *the subject comes first*"),
            (r"\lambda_i", "that feature's weight, the same in both directions"),
            ("Z(c)", "the sum over all the derivations that fit $c$"),
        ),
        "De Kok, Plank and van Noord (2011), equation 4 of the slides",
        "*Jan zag de man* can mean that Jan saw the man, or that the man saw Jan. You lower one weight, "
        "that of *the subject comes first*. Whose probabilities change?",
        ("Only the readings'", "Only the word orders'", "Neither, until it is trained again", "Both"),
    ),
    Lesson(
        "truth",
        "Truth",
        "A fluent reply can be false",
        "A generator learns which words are likely, and a false sentence can be as likely as a true one. So "
        "Segue does not leave the truth to it. A **reader** decides what kind of answer is due before a word "
        "is written. Afterwards a **checker** holds each candidate against the knowledge, and one that "
        "contradicts it is rejected.",
        r"""\begin{gathered} a = \arg\max_{a'} \, p_{reader}(a' \mid K, C) \\[0.2em]
        R \sim p_{generator}(R \mid K, C, a) \\[0.2em]
        v = \arg\max_{v'} \, p_{checker}(v' \mid K, C, R) \end{gathered}""",
        (
            ("K, C, R", "the knowledge, the conversation and a candidate reply"),
            ("a", "the kind of answer: *detail*, *yes*, *no*, *correction*, *unknown* or *chat*"),
            ("v", "a segment's verdict: *supported*, *contradicted*, *not in the knowledge* or *no claim*"),
        ),
        "Segue's addition to the paper, simplified: an unsure reader gives no answer",
        "The ferry carries *no cars*, and someone asks whether they can take theirs. The generator reads "
        "both, but you overrule the reader and tell it *yes*. What does it answer?",
        ("No, as the fact says", "That it does not know", "Yes, against the fact", "Neither yes nor no"),
    ),
)
