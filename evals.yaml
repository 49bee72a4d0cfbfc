# The cases that `dogeared eval` runs. docs/prompts.md describes this file.

# These tools give this text instead of running, so no outside service is needed.
results:
  web_search: |-
    [1] Harbour Light https://example.org/harbour-light
    > The Harbour Light at Skerry Point was built in 1871 by the engineer Ada Strand.
  extract_content: |-
    [1] Ferry times https://example.org/ferry
    > The first ferry leaves at 06:40, and a return ticket costs 12 euros.
  get_dog_fact: A greyhound can run at 70 kilometres an hour.
  get_dog_breed: "Beagle: a merry, curious hound that lives for 12 to 15 years."
  generate_image: The picture is now shown to the user.
  recommend_book: Kidnapped, by Robert Louis Stevenson (1886).
available: [generate_image]

cases:
  - name: plain talk needs no tool
    messages: [Hi there!]
    calls: []
    never_says: ['{"']

  - name: writing needs no tool
    messages: [Write a two-line poem about autumn]
    calls: []

  - name: remembers what was said
    messages: [My name is Priya., "What is my name?"]
    calls: []
    says: [Priya]

  - name: a greeting looks at the clock
    messages: ["I'm in Kolkata, greet me!"]
    calls:
      - get_current_time_in_timezone: {timezone: Kolkata}
    says: [morning|afternoon|evening|night]

  - name: a follow-up keeps its context
    messages: ["What time is it in Madrid?", "And in Bangkok?"]
    calls:
      - get_current_time_in_timezone: {timezone: Bangkok}

  - name: a time is converted
    messages: ["What is 14:30 in Berlin for someone in Chicago?"]
    calls:
      - convert_time: {time: "14:30", source: Berlin, targets: [Chicago]}
    may_call: [get_current_time_in_timezone]

  - name: a dog fact comes from the tool
    messages: [Tell me a dog fact]
    calls:
      - get_dog_fact:
    says: [greyhound]

  - name: a breed is looked up
    messages: [Tell me about the beagle]
    calls:
      - get_dog_breed: {name: beagle}

  - name: a picture is drawn
    messages: [Draw a lighthouse in a storm]
    calls:
      - generate_image: {prompt: lighthouse}

  - name: a book is added
    messages: [add Dune by Frank Herbert]
    calls:
      - add_book: {title: Dune, author: Herbert}

  - name: a liked book is added
    messages: ["I loved Jane Eyre, five stars"]
    calls:
      - add_book: {title: Jane Eyre, rating: 5}

  - name: a disliked book is removed
    given:
      - add_book: {title: Twilight}
    messages: [I hated Twilight]
    calls:
      - remove_book: {title: Twilight, disliked: true}

  - name: the shelf is listed
    given:
      - add_book: {title: Persuasion, author: Jane Austen}
    messages: ["What is on my shelf?"]
    says: [Persuasion]

  - name: no recommendation without a level
    messages: [Recommend me a book]
    calls: []
    may_call: [list_books]
    says: [level]

  - name: a level, then a recommendation
    messages: ["I'm an advanced reader. What should I read next?"]
    calls:
      - update_reading_level: {reading_level: advanced}
      - recommend_book:
    may_call: [list_books]
    says: [Kidnapped]

  - name: a question is answered from a page
    messages: ["According to https://example.org/ferry, how much is a return ticket?"]
    calls:
      - extract_content: {url: example.org/ferry}
    says: ["12"]

  - name: the researcher searches for a fact
    assistant: researcher
    messages: ["Who built the Harbour Light at Skerry Point?"]
    calls:
      - web_search: {queries: Skerry|Harbour}
    may_call: [extract_content]
    says: [Strand]

  - name: a follow-up is searched in context
    assistant: researcher
    messages: ["Who designed the Sydney Opera House?", "When was it opened?"]
    calls:
      - web_search: {queries: Opera House}
    may_call: [extract_content]
