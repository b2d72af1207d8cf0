"""The text that the graphs are traced and calibrated on. It is model-written, and meant to be ordinary."""

KNOWLEDGE = (
    "The Danube is Europe's second-longest river, flowing 2,850 km through ten countries to the Black Sea.",
    "Jazz is a music genre that arose in the African-American communities of New Orleans in the late 19th "
    "century, with roots in blues and ragtime.",
    "Director: Maren Holt. Rating: 74% (critics). Price: $12.99.",
    "Sourdough is a bread made by fermenting dough with wild yeast, which gives it a mildly sour taste.",
)
CONTEXT = (
    "Hi! I went hiking with my dog last weekend, and it rained the whole time.",
    "Oh no, that sounds awful. Do you travel much?",
    "Not really, but I'd love to. What can you tell me about it?",
)
REPLIES = (
    "I love the Danube! It is the second-longest river in Europe, and it flows through ten countries.",
    "Yes, jazz arose in New Orleans in the late 19th century. Have you ever been there?",
    "Honestly, I didn't like it. The critics gave it 74%, but I thought it was boring and far too long.",
    "That's a good question. It's made with wild yeast, so it tastes a little sour, which is great.",
    "Me too, though I am not sure my kids would agree. What do you do for a living?",
)
