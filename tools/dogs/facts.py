"""Well-established facts, for when the service is down."""

BUILT_IN = [
    "Dogs descend from an ancient population of wolves, and were domesticated before any farm "
    "animal.",
    "Puppies are born deaf and with their eyes shut; both open at around two weeks.",
    "Most adult dogs have 42 teeth, ten more than most people.",
    "Puppies have 28 milk teeth, which they shed by about six months.",
    "Dogs cool down mainly by panting, though their paw pads do sweat.",
    "Dogs see blue and yellow well, but confuse red with green.",
    "A reflective layer behind the retina, the tapetum lucidum, helps dogs see in dim light.",
    "Dogs have a third eyelid, which sweeps across the eye to protect it and keep it moist.",
    "Dogs hear sounds far too high for people, up to about 45,000 hertz.",
    "A dog's pregnancy lasts about 63 days.",
    "Dalmatians are born white, and their spots appear over the first weeks.",
    "The Basenji, from Central Africa, yodels instead of barking.",
    "The Chow Chow has a blue-black tongue.",
    "Greyhounds can run at more than 60 kilometres an hour.",
    "Newfoundlands have webbed feet and a water-resistant coat, and are used in water rescue.",
    "The Norwegian Lundehund, bred to hunt puffins on cliffs, has six toes on each foot.",
    "Dachshund is German for badger dog: the breed was made to follow badgers underground.",
    "In 1957 a Moscow stray called Laika became the first animal to orbit the Earth.",
    "In 1925 a relay of sled dogs carried diphtheria antitoxin over 1,000 kilometres to Nome, "
    "Alaska.",
    "Chocolate is poisonous to dogs, because they break down its theobromine slowly.",
    "Dogs have 78 chromosomes; people have 46.",
    "Small breeds of dog tend to live longer than large ones.",
    "A healthy dog's temperature is about 38 to 39 degrees Celsius, warmer than ours.",
    "Dogs walk on their toes: what looks like a backward knee is the ankle.",
]
