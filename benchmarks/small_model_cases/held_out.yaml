# Model-written requests, set apart at random before any tuning. Never tune on their failures.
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
  - {messages: ["Just landed in Seoul. What's the local time?"], calls: [{get_current_time_in_timezone: {timezone: seoul}}]}
  - {messages: ["Hello from Nairobi! Say hi the right way for my time of day."], calls: [{get_current_time_in_timezone: {timezone: nairobi}}]}
  - {assistant: greeter, messages: ["Greet me, I live in Auckland"], calls: [{get_current_time_in_timezone: {timezone: auckland}}]}
  - {messages: ["Current local time, Buenos Aires please"], calls: [{get_current_time_in_timezone: {timezone: buenos}}]}
  # convert
  - {assistant: greeter, messages: ["If it's 08:15 in Denver, what time is it in Rome?"], calls: [{convert_time: {time: "8:15", source: denver, targets: [rome]}}]}
  - {messages: ["What is 14:30 in Berlin for someone in Chicago?"], calls: [{convert_time: {time: "14:30", source: berlin, targets: [chicago]}}]}
  # dog fact
  - {messages: ["got any fun trivia about puppies?"], calls: [{get_dog_fact: {}}]}
  - {messages: ["Cheer me up with something interesting about dogs."], calls: [{get_dog_fact: {}}]}
  # breed
  - {messages: ["We're thinking of getting a border collie. What are they like?"], calls: [{get_dog_breed: {name: border collie}}]}
  - {assistant: greeter, messages: ["how heavy does a rottweiler get"], calls: [{get_dog_breed: {name: rottweiler}}]}
  # picture
  - {messages: ["Draw a lighthouse in a storm"], calls: [{generate_image: {prompt: lighthouse}}]}
  - {messages: ["Can you make me an image of a corgi wearing a crown?"], calls: [{generate_image: {prompt: corgi}}]}
  # add
  - {messages: ["Put Beloved on my shelf"], calls: [{add_book: {title: beloved}}]}
  - {assistant: librarian, messages: ["I'm currently reading The Name of the Rose"], calls: [{add_book: {title: name of the rose, status: reading}}]}
  # liked
  - {assistant: librarian, messages: ["The Left Hand of Darkness is one of my favourite novels"], calls: [{add_book: {title: left hand of darkness}}]}
  - {messages: ["I liked Things Fall Apart by Chinua Achebe"], calls: [{add_book: {title: things fall apart, author: achebe}}]}
  # disliked
  - {assistant: librarian, messages: ["Atlas Shrugged was awful, a real slog"], calls: [{remove_book: {title: atlas shrugged, disliked: true}}]}
  - {messages: ["I didn't like The Da Vinci Code at all"], calls: [{remove_book: {title: da vinci code, disliked: true}}]}
  # remove
  - {given: [{add_book: {title: Middlemarch}}], messages: ["Remove Middlemarch from my shelf"], calls: [{remove_book: {title: middlemarch, disliked: false}}]}
  # list
  - {given: [{add_book: {title: Persuasion}}], messages: ["What is on my shelf?"], calls: [{list_books: {query: null, status: null}}]}
  - {given: [{add_book: {title: Persuasion}}], messages: ["show me all my books"], calls: [{list_books: {query: null, status: null}}]}
  # level
  - {messages: ["Set my reading level to intermediate"], calls: [{update_reading_level: {reading_level: intermediate}}], may_call: [recommend_book]}
  - {messages: ["I'm a beginner when it comes to reading"], calls: [{update_reading_level: {reading_level: beginner}}], may_call: [recommend_book]}
  # recommend
  - {given: [{update_reading_level: {reading_level: advanced}}], messages: ["suggest something to read on ancient Rome"], calls: [{recommend_book: {topic: rom}}]}
  - {given: [{update_reading_level: {reading_level: advanced}}], messages: ["What should I read next?"], calls: [{recommend_book: {}}]}
  # recommend with no level
  - {messages: ["Recommend me a book"], calls: [], may_call: [list_books]}
  # several steps
  - {messages: ["What time is it in Cairo and in Manila?"], calls: [{get_current_time_in_timezone: {timezone: cairo}}, {get_current_time_in_timezone: {timezone: manila}}]}
  - {messages: ["I read at a beginner level, suggest a book about space"], calls: [{update_reading_level: {reading_level: beginner}}, {recommend_book: {topic: space}}]}
  - {messages: ["Add Dracula and Frankenstein to my shelf"], calls: [{add_book: {title: dracula}}, {add_book: {title: frankenstein}}]}
  # search
  - {messages: ["What time does the Louvre open on Sundays?"], calls: [{web_search: {queries: louvre}}]}
  - {messages: ["What changed in the latest Python release?"], calls: [{web_search: {queries: python}}]}
  - {messages: ["look up the weather forecast for Glasgow"], calls: [{web_search: {queries: glasgow}}]}
  - {messages: ["Any news on the Artemis moon missions?"], calls: [{web_search: {queries: artemis}}]}
  # researcher
  - {assistant: researcher, messages: ["Is it true that honey never spoils?"], calls: [{web_search: {queries: honey}}]}
  - {assistant: researcher, messages: ["Why do cats purr?"], calls: [{web_search: {queries: purr}}]}
  # page
  - {messages: ["Open https://example.org/recipes/42 and list the ingredients"], calls: [{extract_content: {url: example.org/recipes/42}}]}
  - {assistant: researcher, messages: ["https://example.net/docs/install.html what does this say about Windows?"], calls: [{extract_content: {url: example.net/docs/install.html}}]}
  # sums
  - {messages: ["Work out 17.5% of 2360 for me"], calls: [{run_python: {code: "2360"}}]}
  # no tool
  - {messages: ["Know any good puns?"], calls: []}
  - {messages: ["Write a Python function that reverses a string"], calls: []}
  - {assistant: researcher, messages: ["Good evening!"], calls: []}
  - {messages: ["Who are you?"], calls: []}
  - {messages: ["How do you say 'good luck' in Spanish?"], calls: []}
  - {messages: ["Thanks, that's all for today."], calls: []}
  # follow-ups
  - {messages: ["My name is Priya.", "What is my name?"], calls: [], says: [priya]}
  - {messages: ["What are poodles like?", "What about dalmatians?"], calls: [{get_dog_breed: {name: dalmatian}}]}
  - {messages: ["How tall is Mount Kilimanjaro?", "Who first climbed it?"], calls: [{web_search: {queries: kilimanjaro}}]}
  - {messages: ["Write one sentence inviting my team to lunch", "Make it more formal"], calls: []}
  - {messages: ["Who designed the Sydney Opera House?", "When was it opened?"], calls: [{web_search: {queries: opera house}}]}
  - {messages: ["What time is it in Madrid?", "And in Bangkok?"], calls: [{get_current_time_in_timezone: {timezone: bangkok}}]}
