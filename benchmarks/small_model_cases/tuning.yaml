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
  - {messages: ["Just landed in Seoul. What's the local time?"], calls: [{get_current_time_in_timezone: {timezone: seoul}}]}
  - {messages: ["Hello from Nairobi! Say hi the right way for my time of day."], calls: [{get_current_time_in_timezone: {timezone: nairobi}}]}
  - {assistant: greeter, messages: ["Greet me, I live in Auckland"], calls: [{get_current_time_in_timezone: {timezone: auckland}}]}
  - {messages: ["Current local time, Buenos Aires please"], calls: [{get_current_time_in_timezone: {timezone: buenos}}]}
  # convert
  - {messages: ["Convert 9am London time to Singapore time"], calls: [{convert_time: {time: "9:00|9am|9 am", source: london, targets: [singapore]}}]}
  - {messages: ["Our call is at 16:00 in Toronto. When is that in Dublin and Mumbai?"], calls: [{convert_time: {time: "16:00", source: toronto, targets: [dublin, mumbai]}}]}
  - {assistant: greeter, messages: ["If it's 08:15 in Denver, what time is it in Rome?"], calls: [{convert_time: {time: "8:15", source: denver, targets: [rome]}}]}
  - {messages: ["What is 14:30 in Berlin for someone in Chicago?"], calls: [{convert_time: {time: "14:30", source: berlin, targets: [chicago]}}]}
  # dog fact
  - {messages: ["Tell me a dog fact"], calls: [{get_dog_fact: {}}]}
  - {assistant: greeter, messages: ["I'd like a random canine fact"], calls: [{get_dog_fact: {}}]}
  - {messages: ["got any fun trivia about puppies?"], calls: [{get_dog_fact: {}}]}
  - {messages: ["Cheer me up with something interesting about dogs."], calls: [{get_dog_fact: {}}]}
  # breed
  - {messages: ["How long do Great Danes live?"], calls: [{get_dog_breed: {name: great dane}}]}
  - {messages: ["Tell me about the beagle"], calls: [{get_dog_breed: {name: beagle}}]}
  - {messages: ["We're thinking of getting a border collie. What are they like?"], calls: [{get_dog_breed: {name: border collie}}]}
  - {assistant: greeter, messages: ["how heavy does a rottweiler get"], calls: [{get_dog_breed: {name: rottweiler}}]}
  # picture
  - {assistant: greeter, messages: ["paint a watercolour of Venice at dusk"], calls: [{generate_image: {prompt: venice}}]}
  - {messages: ["I need an illustration of a red bicycle for my blog"], calls: [{generate_image: {prompt: bicycle}}]}
  - {messages: ["Draw a lighthouse in a storm"], calls: [{generate_image: {prompt: lighthouse}}]}
  - {messages: ["Can you make me an image of a corgi wearing a crown?"], calls: [{generate_image: {prompt: corgi}}]}
  # add
  - {messages: ["add Dune by Frank Herbert"], calls: [{add_book: {title: dune, author: herbert}}]}
  - {messages: ["I want to read Piranesi by Susanna Clarke some day, please note it down"], calls: [{add_book: {title: piranesi, author: clarke}}]}
  - {messages: ["Put Beloved on my shelf"], calls: [{add_book: {title: beloved}}]}
  - {assistant: librarian, messages: ["I'm currently reading The Name of the Rose"], calls: [{add_book: {title: name of the rose, status: reading}}]}
  # liked
  - {messages: ["I loved Jane Eyre, five stars"], calls: [{add_book: {title: jane eyre, rating: 5}}]}
  - {messages: ["Just finished Project Hail Mary and really enjoyed it"], calls: [{add_book: {title: project hail mary}}]}
  - {assistant: librarian, messages: ["The Left Hand of Darkness is one of my favourite novels"], calls: [{add_book: {title: left hand of darkness}}]}
  - {messages: ["I liked Things Fall Apart by Chinua Achebe"], calls: [{add_book: {title: things fall apart, author: achebe}}]}
  # disliked
  - {given: [{add_book: {title: Twilight}}], messages: ["I hated Twilight"], calls: [{remove_book: {title: twilight, disliked: true}}]}
  - {assistant: librarian, given: [{add_book: {title: The Alchemist}}], messages: ["Honestly I found The Alchemist boring."], calls: [{remove_book: {title: alchemist, disliked: true}}]}
  - {assistant: librarian, messages: ["Atlas Shrugged was awful, a real slog"], calls: [{remove_book: {title: atlas shrugged, disliked: true}}]}
  - {messages: ["I didn't like The Da Vinci Code at all"], calls: [{remove_book: {title: da vinci code, disliked: true}}]}
  # remove
  - {given: [{add_book: {title: Neuromancer}}], messages: ["please delete Neuromancer from my books"], calls: [{remove_book: {title: neuromancer, disliked: false}}]}
  - {given: [{add_book: {title: Middlemarch}}], messages: ["Remove Middlemarch from my shelf"], calls: [{remove_book: {title: middlemarch, disliked: false}}]}
  # list
  - {messages: ["Which books are on my to-read list?"], calls: [{list_books: {status: to-read}}]}
  - {assistant: librarian, messages: ["Do I have anything by Ursula Le Guin?"], calls: [{list_books: {query: le guin}}]}
  - {given: [{add_book: {title: Persuasion}}], messages: ["What is on my shelf?"], calls: [{list_books: {query: null, status: null}}]}
  - {given: [{add_book: {title: Persuasion}}], messages: ["show me all my books"], calls: [{list_books: {query: null, status: null}}]}
  # level
  - {given: [{update_reading_level: {reading_level: beginner}}], messages: ["Change my level to advanced please"], calls: [{update_reading_level: {reading_level: advanced}}], may_call: [recommend_book]}
  - {assistant: librarian, messages: ["You can treat me as an advanced reader."], calls: [{update_reading_level: {reading_level: advanced}}], may_call: [recommend_book]}
  - {messages: ["Set my reading level to intermediate"], calls: [{update_reading_level: {reading_level: intermediate}}], may_call: [recommend_book]}
  - {messages: ["I'm a beginner when it comes to reading"], calls: [{update_reading_level: {reading_level: beginner}}], may_call: [recommend_book]}
  # recommend
  - {given: [{update_reading_level: {reading_level: advanced}}], messages: ["Recommend a book about the sea"], calls: [{recommend_book: {topic: sea}}]}
  - {given: [{update_reading_level: {reading_level: advanced}}], messages: ["I'm in the mood for a good mystery novel, any ideas?"], calls: [{recommend_book: {topic: myster}}]}
  - {given: [{update_reading_level: {reading_level: advanced}}], messages: ["suggest something to read on ancient Rome"], calls: [{recommend_book: {topic: rom}}]}
  - {given: [{update_reading_level: {reading_level: advanced}}], messages: ["What should I read next?"], calls: [{recommend_book: {}}]}
  # recommend with no level
  - {assistant: librarian, messages: ["Could you pick a novel for me?"], calls: [], may_call: [list_books]}
  - {messages: ["Recommend me a book"], calls: [], may_call: [list_books]}
  # several steps
  - {messages: ["I'm an advanced reader. What should I read next?"], calls: [{update_reading_level: {reading_level: advanced}}, {recommend_book: {}}]}
  - {messages: ["Give me a dog fact and tell me the time in Oslo"], calls: [{get_dog_fact: {}}, {get_current_time_in_timezone: {timezone: oslo}}]}
  - {messages: ["I'm in Lisbon. Greet me, with a picture!"], calls: [{get_current_time_in_timezone: {timezone: lisbon}}, {generate_image: {}}]}
  - {messages: ["What time is it in Cairo and in Manila?"], calls: [{get_current_time_in_timezone: {timezone: cairo}}, {get_current_time_in_timezone: {timezone: manila}}]}
  - {messages: ["I read at a beginner level, suggest a book about space"], calls: [{update_reading_level: {reading_level: beginner}}, {recommend_book: {topic: space}}]}
  - {messages: ["Add Dracula and Frankenstein to my shelf"], calls: [{add_book: {title: dracula}}, {add_book: {title: frankenstein}}]}
  # search
  - {messages: ["Who won the last Tour de France?"], calls: [{web_search: {queries: tour de france}}]}
  - {messages: ["Find me reviews of the Framework laptop"], calls: [{web_search: {queries: framework}}]}
  - {messages: ["How much does a Japan Rail Pass cost these days?"], calls: [{web_search: {queries: rail pass}}]}
  - {messages: ["What is Mirascope?"], calls: [{web_search: {queries: mirascope}}]}
  - {messages: ["What time does the Louvre open on Sundays?"], calls: [{web_search: {queries: louvre}}]}
  - {messages: ["What changed in the latest Python release?"], calls: [{web_search: {queries: python}}]}
  - {messages: ["look up the weather forecast for Glasgow"], calls: [{web_search: {queries: glasgow}}]}
  - {messages: ["Any news on the Artemis moon missions?"], calls: [{web_search: {queries: artemis}}]}
  # researcher
  - {assistant: researcher, messages: ["who wrote the opera Carmen"], calls: [{web_search: {queries: carmen}}]}
  - {assistant: researcher, messages: ["What is the capital of Australia?"], calls: [{web_search: {queries: australia}}]}
  - {assistant: researcher, messages: ["Is it true that honey never spoils?"], calls: [{web_search: {queries: honey}}]}
  - {assistant: researcher, messages: ["Why do cats purr?"], calls: [{web_search: {queries: purr}}]}
  # page
  - {messages: ["According to https://example.com/pricing, how much is the team plan?"], calls: [{extract_content: {url: example.com/pricing}}]}
  - {messages: ["Summarise https://example.org/blog/solar-roofs"], calls: [{extract_content: {url: example.org/blog/solar-roofs}}]}
  - {messages: ["Open https://example.org/recipes/42 and list the ingredients"], calls: [{extract_content: {url: example.org/recipes/42}}]}
  - {assistant: researcher, messages: ["https://example.net/docs/install.html what does this say about Windows?"], calls: [{extract_content: {url: example.net/docs/install.html}}]}
  # sums
  - {messages: ["What is 48271 times 9353?"], calls: [{run_python: {code: ["48271", "9353"]}}]}
  - {messages: ["Work out 17.5% of 2360 for me"], calls: [{run_python: {code: "2360"}}]}
  # no tool
  - {messages: ["I had a rough day at work"], calls: []}
  - {messages: ["hi there"], calls: []}
  - {messages: ["Fix the grammar: she don't like no apples"], calls: []}
  - {messages: ["Help me word a short, polite reminder to a colleague"], calls: []}
  - {assistant: librarian, messages: ["thank you so much"], calls: []}
  - {messages: ["Write a two-line poem about autumn"], calls: []}
  - {messages: ["Know any good puns?"], calls: []}
  - {messages: ["Write a Python function that reverses a string"], calls: []}
  - {assistant: researcher, messages: ["Good evening!"], calls: []}
  - {messages: ["Who are you?"], calls: []}
  - {messages: ["How do you say 'good luck' in Spanish?"], calls: []}
  - {messages: ["Thanks, that's all for today."], calls: []}
  # follow-ups
  - {messages: ["What's the time in Athens?", "great, thanks"], calls: []}
  - {messages: ["Can you suggest a book for me?", "intermediate, I think"], calls: [{update_reading_level: {reading_level: intermediate}}, {recommend_book: {}}]}
  - {messages: ["Tell me a fact about dogs", "another one!"], calls: [{get_dog_fact: {}}]}
  - {messages: ["Add Rebecca by Daphne du Maurier", "Actually, take it off again"], calls: [{remove_book: {title: rebecca}}]}
  - {messages: ["Add The Road to my shelf", "Also Blindness by Saramago"], calls: [{add_book: {title: blindness}}]}
  - {assistant: researcher, messages: ["I'm looking for an LLM dev library", "what is Mirascope?"], calls: [{web_search: {queries: mirascope}}]}
  - {messages: ["My name is Priya.", "What is my name?"], calls: [], says: [priya]}
  - {messages: ["What are poodles like?", "What about dalmatians?"], calls: [{get_dog_breed: {name: dalmatian}}]}
  - {messages: ["How tall is Mount Kilimanjaro?", "Who first climbed it?"], calls: [{web_search: {queries: kilimanjaro}}]}
  - {messages: ["Write one sentence inviting my team to lunch", "Make it more formal"], calls: []}
  - {messages: ["Who designed the Sydney Opera House?", "When was it opened?"], calls: [{web_search: {queries: opera house}}]}
  - {messages: ["What time is it in Madrid?", "And in Bangkok?"], calls: [{get_current_time_in_timezone: {timezone: bangkok}}]}
