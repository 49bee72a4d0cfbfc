# Model-written requests that the prompts were tuned on. `dogeared eval` reads this file too.
results:
  web_search: "[1] Result https://example.org/result\n> The page discusses this subject briefly."
  extract_content: "[1] Page https://example.org/page\n> The page discusses this subject briefly."
  get_dog_fact: A dog's nose print is as individual as a fingerprint.
  get_dog_breed: A lively, affectionate breed that lives for 10 to 13 years.
  generate_image: The picture is now shown to the user.
  recommend_book: Kidnapped, by Robert Louis Stevenson (1886).
available: [generate_image]
cases:
  # clock
  - {messages: ["I'm in Kolkata, greet me!"], calls: [{get_current_time_in_timezone: {timezone: kolkata}}]}
  - {assistant: greeter, messages: ["Do you know the hour in Reykjavik at the moment?"], calls: [{get_current_time_in_timezone: {timezone: reykjavik}}]}
  - {messages: ["Is it too late to phone my aunt in Vancouver right now?"], calls: [{get_current_time_in_timezone: {timezone: vancouver}}]}
  - {messages: ["what time is it in Tokyo"], calls: [{get_current_time_in_timezone: {timezone: tokyo}}]}
  # convert
  - {messages: ["Convert 9am London time to Singapore time"], calls: [{convert_time: {time: "9:00|9am|9 am", source: london, targets: [singapore]}}]}
  - {messages: ["Our call is at 16:00 in Toronto. When is that in Dublin and Mumbai?"], calls: [{convert_time: {time: "16:00", source: toronto, targets: [dublin, mumbai]}}]}
  # dog fact
  - {messages: ["Tell me a dog fact"], calls: [{get_dog_fact: {}}]}
  - {assistant: greeter, messages: ["I'd like a random canine fact"], calls: [{get_dog_fact: {}}]}
  # breed
  - {messages: ["How long do Great Danes live?"], calls: [{get_dog_breed: {name: great dane}}]}
  - {messages: ["Tell me about the beagle"], calls: [{get_dog_breed: {name: beagle}}]}
  # picture
  - {assistant: greeter, messages: ["paint a watercolour of Venice at dusk"], calls: [{generate_image: {prompt: venice}}]}
  - {messages: ["I need an illustration of a red bicycle for my blog"], calls: [{generate_image: {prompt: bicycle}}]}
  # add
  - {messages: ["add Dune by Frank Herbert"], calls: [{add_book: {title: dune, author: herbert}}]}
  - {messages: ["I want to read Piranesi by Susanna Clarke some day, please note it down"], calls: [{add_book: {title: piranesi, author: clarke}}]}
  # liked
  - {messages: ["I loved Jane Eyre, five stars"], calls: [{add_book: {title: jane eyre, rating: 5}}]}
  - {messages: ["Just finished Project Hail Mary and really enjoyed it"], calls: [{add_book: {title: project hail mary}}]}
  # disliked
  - {given: [{add_book: {title: Twilight}}], messages: ["I hated Twilight"], calls: [{remove_book: {title: twilight, disliked: true}}]}
  - {assistant: librarian, given: [{add_book: {title: The Alchemist}}], messages: ["Honestly I found The Alchemist boring."], calls: [{remove_book: {title: alchemist, disliked: true}}]}
  # remove
  - {given: [{add_book: {title: Neuromancer}}], messages: ["please delete Neuromancer from my books"], calls: [{remove_book: {title: neuromancer, disliked: false}}]}
  # list
  - {messages: ["Which books are on my to-read list?"], calls: [{list_books: {status: to-read}}]}
  - {assistant: librarian, messages: ["Do I have anything by Ursula Le Guin?"], calls: [{list_books: {query: le guin}}]}
  # level
  - {given: [{update_reading_level: {reading_level: beginner}}], messages: ["Change my level to advanced please"], calls: [{update_reading_level: {reading_level: advanced}}], may_call: [recommend_book]}
  - {assistant: librarian, messages: ["You can treat me as an advanced reader."], calls: [{update_reading_level: {reading_level: advanced}}], may_call: [recommend_book]}
  # recommend
  - {given: [{update_reading_level: {reading_level: advanced}}], messages: ["Recommend a book about the sea"], calls: [{recommend_book: {topic: sea}}]}
  - {given: [{update_reading_level: {reading_level: advanced}}], messages: ["I'm in the mood for a good mystery novel, any ideas?"], calls: [{recommend_book: {topic: myster}}]}
  # recommend with no level
  - {assistant: librarian, messages: ["Could you pick a novel for me?"], calls: [], may_call: [list_books]}
  # several steps
  - {messages: ["I'm an advanced reader. What should I read next?"], calls: [{update_reading_level: {reading_level: advanced}}, {recommend_book: {}}]}
  - {messages: ["Give me a dog fact and tell me the time in Oslo"], calls: [{get_dog_fact: {}}, {get_current_time_in_timezone: {timezone: oslo}}]}
  - {messages: ["I'm in Lisbon. Greet me, with a picture!"], calls: [{get_current_time_in_timezone: {timezone: lisbon}}, {generate_image: {}}]}
  # search
  - {messages: ["Who won the last Tour de France?"], calls: [{web_search: {queries: tour de france}}]}
  - {messages: ["Find me reviews of the Framework laptop"], calls: [{web_search: {queries: framework}}]}
  - {messages: ["How much does a Japan Rail Pass cost these days?"], calls: [{web_search: {queries: rail pass}}]}
  - {messages: ["What is Mirascope?"], calls: [{web_search: {queries: mirascope}}]}
  # researcher
  - {assistant: researcher, messages: ["who wrote the opera Carmen"], calls: [{web_search: {queries: carmen}}]}
  - {assistant: researcher, messages: ["What is the capital of Australia?"], calls: [{web_search: {queries: australia}}]}
  # page
  - {messages: ["According to https://example.com/pricing, how much is the team plan?"], calls: [{extract_content: {url: example.com/pricing}}]}
  - {messages: ["Summarise https://example.org/blog/solar-roofs"], calls: [{extract_content: {url: example.org/blog/solar-roofs}}]}
  # sums
  - {messages: ["What is 48271 times 9353?"], calls: [{run_python: {code: ["48271", "9353"]}}]}
  # no tool
  - {messages: ["I had a rough day at work"], calls: []}
  - {messages: ["hi there"], calls: []}
  - {messages: ["Fix the grammar: she don't like no apples"], calls: []}
  - {messages: ["Help me word a short, polite reminder to a colleague"], calls: []}
  - {assistant: librarian, messages: ["thank you so much"], calls: []}
  - {messages: ["Write a two-line poem about autumn"], calls: []}
  # follow-ups
  - {messages: ["What's the time in Athens?", "great, thanks"], calls: []}
  - {messages: ["Can you suggest a book for me?", "intermediate, I think"], calls: [{update_reading_level: {reading_level: intermediate}}, {recommend_book: {}}]}
  - {messages: ["Tell me a fact about dogs", "another one!"], calls: [{get_dog_fact: {}}]}
  - {messages: ["Add Rebecca by Daphne du Maurier", "Actually, take it off again"], calls: [{remove_book: {title: rebecca}}]}
  - {messages: ["Add The Road to my shelf", "Also Blindness by Saramago"], calls: [{add_book: {title: blindness}}]}
  - {assistant: researcher, messages: ["I'm looking for an LLM dev library", "what is Mirascope?"], calls: [{web_search: {queries: mirascope}}]}
