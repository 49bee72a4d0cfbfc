# Model-written requests, written apart from the prompts. Never tune on their failures.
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
  - {messages: ["time in lima?"], calls: [{get_current_time_in_timezone: {timezone: lima}}]}
  - {messages: ["My son is backpacking and he's got as far as Kathmandu. I keep losing track, what time has he got over there?"], calls: [{get_current_time_in_timezone: {timezone: kathmandu|nepal}}]}
  - {assistant: greeter, messages: ["Warsaw here. Do I get a good morning or a good evening?"], calls: [{get_current_time_in_timezone: {timezone: warsaw}}]}
  - {messages: ["is it already tomorrow in Brisbane"], calls: [{get_current_time_in_timezone: {timezone: brisbane}}]}
  - {messages: ["I need to know what time it is in Istanbul before I message our supplier."], calls: [{get_current_time_in_timezone: {timezone: istanbul}}]}
  - {assistant: greeter, messages: ["hey, checking in from accra, how about a greeting to match the local time"], calls: [{get_current_time_in_timezone: {timezone: accra}}]}
  - {messages: ["Quick question, is it morning or afternoon in Honolulu now?"], calls: [{get_current_time_in_timezone: {timezone: honolulu|hawaii}}]}
  - {messages: ["Could you check today's date and time for Taipei?"], calls: [{get_current_time_in_timezone: {timezone: taipei}}]}
  # convert
  - {messages: ["7pm amsterdam in jakarta time"], calls: [{convert_time: {time: "19:00|7pm|7 pm|7:00 pm|7:00pm", source: amsterdam, targets: [jakarta]}}]}
  - {messages: ["The webinar starts at 11:30 Helsinki time and I'm in Bogota. When do I need to log on?"], calls: [{convert_time: {time: "11:30", source: helsinki, targets: [bogot]}}]}
  - {assistant: greeter, messages: ["Kick-off is 20:45 in Paris, what does that make it in Dubai?"], calls: [{convert_time: {time: "20:45", source: paris, targets: [dubai]}}]}
  - {messages: ["I'm sending an invite for 10am Zurich time. Give me the equivalents for Lagos and Shanghai."], calls: [{convert_time: {time: "10:00|10am|10 am", source: zurich|zürich, targets: [lagos, shanghai]}}]}
  # dog fact
  - {messages: ["my daughter is six and mad about dogs, what's a cool fact I can share with her at bedtime?"], calls: [{get_dog_fact: {}}]}
  - {assistant: greeter, messages: ["doggo fact of the day pls"], calls: [{get_dog_fact: {}}]}
  - {messages: ["Bet you can't come up with something I don't already know about dogs"], calls: [{get_dog_fact: {}}]}
  - {assistant: greeter, messages: ["Our shelter newsletter has a 'Did you know?' box to fill. One dog fact would do it."], calls: [{get_dog_fact: {}}]}
  # breed
  - {messages: ["shiba inu temperament"], calls: [{get_dog_breed: {name: shiba}}]}
  - {messages: ["Would a whippet be a good match for a quiet retired couple?"], calls: [{get_dog_breed: {name: whippet}}], may_call: [web_search]}
  - {assistant: greeter, messages: ["The neighbours just brought home a Samoyed puppy. What size is it going to end up?"], calls: [{get_dog_breed: {name: samoyed}}]}
  - {messages: ["never heard of a vizsla before, what sort of dog is that"], calls: [{get_dog_breed: {name: vizsla}}]}
  # picture
  - {messages: ["generate a pic of an astronaut watering tomatoes"], calls: [{generate_image: {prompt: [astronaut, tomato]}}]}
  - {assistant: greeter, messages: ["It's my mum's birthday and she adores hedgehogs. Could you do a cartoon of one holding balloons?"], calls: [{generate_image: {prompt: hedgehog}}]}
  - {messages: ["Phone wallpaper: snowy pine forest under the northern lights"], calls: [{generate_image: {prompt: pine|forest}}]}
  - {messages: ["Show me what a treehouse café might look like as a pencil sketch."], calls: [{generate_image: {prompt: treehouse|tree house|tree-house}}]}
  # add
  - {messages: ["stick Pachinko on my tbr"], calls: [{add_book: {title: pachinko, status: to-read}}]}
  - {assistant: librarian, messages: ["Picked up Wolf Hall by Hilary Mantel at a charity shop today, can you save it with my other books?"], calls: [{add_book: {title: wolf hall, author: mantel}}]}
  - {messages: ["Started Demon Copperhead last night. Mark it as in progress."], calls: [{add_book: {title: demon copperhead, status: reading}}]}
  - {assistant: librarian, messages: ["New one for the shelf: Born a Crime, Trevor Noah"], calls: [{add_book: {title: born a crime, author: noah}}]}
  # liked
  - {messages: ["4 stars for The Remains of the Day"], calls: [{add_book: {title: remains of the day, rating: 4}}]}
  - {assistant: librarian, messages: ["omg Circe was so good, i couldn't put it down"], calls: [{add_book: {title: circe}}]}
  - {messages: ["We did A Gentleman in Moscow for book club and I thought it was wonderful."], calls: [{add_book: {title: gentleman in moscow}}]}
  - {assistant: librarian, messages: ["Best thing I've read all year has to be Small Things Like These by Claire Keegan"], calls: [{add_book: {title: small things like these, author: keegan}}]}
  # disliked
  - {given: [{add_book: {title: The Midnight Library}}], messages: ["The Midnight Library really wasn't for me, far too preachy"], calls: [{remove_book: {title: midnight library, disliked: true}}]}
  - {assistant: librarian, given: [{add_book: {title: Wuthering Heights}}], messages: ["ugh, can't stand wuthering heights"], calls: [{remove_book: {title: wuthering heights, disliked: true}}]}
  - {messages: ["Everyone raves about Fourth Wing but I thought it was rubbish. Never suggest it to me."], calls: [{remove_book: {title: fourth wing, disliked: true}}]}
  - {assistant: librarian, given: [{add_book: {title: Ready Player One}}], messages: ["What a letdown Ready Player One turned out to be. I want those hours back."], calls: [{remove_book: {title: ready player one, disliked: true}}]}
  # remove
  - {given: [{add_book: {title: Cloud Atlas}}], messages: ["Cloud Atlas ended up on my list by mistake, can you get rid of it?"], calls: [{remove_book: {title: cloud atlas, disliked: false}}]}
  - {assistant: librarian, given: [{add_book: {title: Sapiens}}], messages: ["drop sapiens from the shelf, gave my copy to my brother"], calls: [{remove_book: {title: sapiens, disliked: false}}]}
  # list
  - {given: [{add_book: {title: Hamnet}}], messages: ["I've forgotten what I saved with you. Run me through the whole shelf?"], calls: [{list_books: {query: null, status: null}}]}
  - {assistant: librarian, given: [{add_book: {title: Stoner, status: read}}], messages: ["list the ones i've finished"], calls: [{list_books: {status: read}}]}
  - {given: [{add_book: {title: Mort, author: Terry Pratchett}}], messages: ["I'm in a bookshop and don't want to buy a duplicate. Check my shelf for Pratchett."], calls: [{list_books: {query: pratchett}}]}
  - {assistant: librarian, given: [{add_book: {title: Shuggie Bain, status: reading}}], messages: ["Remind me what I'm in the middle of reading"], calls: [{list_books: {status: reading}}]}
  # level
  - {messages: ["reading level: intermediate"], calls: [{update_reading_level: {reading_level: intermediate}}], may_call: [recommend_book]}
  - {assistant: librarian, given: [{update_reading_level: {reading_level: advanced}}], messages: ["Advanced was a bit ambitious of me. Knock it down to intermediate."], calls: [{update_reading_level: {reading_level: intermediate}}], may_call: [recommend_book]}
  - {messages: ["English is my third language and long novels are still hard, so put me down as beginner"], calls: [{update_reading_level: {reading_level: beginner}}], may_call: [recommend_book]}
  - {assistant: librarian, given: [{update_reading_level: {reading_level: intermediate}}], messages: ["i think i'm ready to move up to the advanced stuff now"], calls: [{update_reading_level: {reading_level: advanced}}], may_call: [recommend_book]}
  # recommend
  - {given: [{update_reading_level: {reading_level: intermediate}}], messages: ["good books with dragons in them?"], calls: [{recommend_book: {topic: dragon}}]}
  - {assistant: librarian, given: [{update_reading_level: {reading_level: advanced}}], messages: ["We're off to Iceland in June and I'd love a novel set there to take along."], calls: [{recommend_book: {topic: iceland}}]}
  - {given: [{update_reading_level: {reading_level: beginner}}], messages: ["I've just got an allotment. Find me a gardening book I'd get on with."], calls: [{recommend_book: {topic: garden|allotment}}]}
  - {assistant: librarian, given: [{update_reading_level: {reading_level: intermediate}}], messages: ["nothing left on my nightstand, surprise me with a book"], calls: [{recommend_book: {}}], may_call: [list_books]}
  # recommend with no level
  - {messages: ["Got a long train ride coming up and need something to read. Ideas?"], calls: [], may_call: [list_books]}
  - {assistant: librarian, messages: ["any book recs"], calls: [], may_call: [list_books]}
  # several steps
  - {messages: ["I'd call myself intermediate as a reader, and I'm after a spy thriller."], calls: [{update_reading_level: {reading_level: intermediate}}, {recommend_book: {topic: spy|spies|espionage}}]}
  - {assistant: librarian, given: [{add_book: {title: Great Expectations}}], messages: ["On my shelf, swap Great Expectations out for Bleak House"], calls: [{remove_book: {title: great expectations, disliked: false}}, {add_book: {title: bleak house}}]}
  - {assistant: greeter, messages: ["look up the basset hound for me and then draw one asleep on a porch"], calls: [{get_dog_breed: {name: basset}}, {generate_image: {prompt: basset}}]}
  - {messages: ["Two things: save Lonesome Dove to my books, and I need the current time in Karachi."], calls: [{add_book: {title: lonesome dove}}, {get_current_time_in_timezone: {timezone: karachi}}]}
  - {messages: ["We can't decide between a pug and a dachshund. How do they compare?"], calls: [{get_dog_breed: {name: pug}}, {get_dog_breed: {name: dachshund}}]}
  - {assistant: librarian, messages: ["My sister says I have to read Homegoing and also The Secret History, so onto the list they go"], calls: [{add_book: {title: homegoing}}, {add_book: {title: secret history}}]}
  # search
  - {messages: ["euro to peso exchange rate today"], calls: [{web_search: {queries: peso|mxn}}]}
  - {messages: ["Do Canadians need a visa for Vietnam at the moment? We fly out in three weeks."], calls: [{web_search: {queries: vietnam}}]}
  - {messages: ["when's the next season of Slow Horses coming out"], calls: [{web_search: {queries: slow horses}}]}
  - {messages: ["My Bosch dishwasher is flashing E15. Can you see what people online say fixes it?"], calls: [{web_search: {queries: [bosch, e15]}}]}
  - {messages: ["Where's good for vegetarian food in Porto?"], calls: [{web_search: {queries: porto}}]}
  - {messages: ["how did arsenal get on at the weekend"], calls: [{web_search: {queries: arsenal}}], may_call: [get_current_time_in_timezone]}
  - {messages: ["A guy at work keeps going on about Tailscale and I just nod. What does it actually do?"], calls: [{web_search: {queries: tailscale}}]}
  - {messages: ["Are there any Eurostar strikes planned?"], calls: [{web_search: {queries: eurostar}}]}
  # researcher
  - {assistant: researcher, messages: ["causes of the bronze age collapse"], calls: [{web_search: {queries: bronze age}}]}
  - {assistant: researcher, messages: ["I'd like to know what the evidence says about creatine and memory."], calls: [{web_search: {queries: creatine}}]}
  - {assistant: researcher, messages: ["Settle an argument for us: how deep is Lake Baikal?"], calls: [{web_search: {queries: baikal}}]}
  - {assistant: researcher, messages: ["Do heat pumps still work well below freezing?"], calls: [{web_search: {queries: heat pump}}]}
  # page
  - {messages: ["tldr https://example.com/news/city-budget-vote"], calls: [{extract_content: {url: example.com/news/city-budget-vote}}]}
  - {messages: ["My landlord sent me this, https://example.org/tenants/handbook.pdf and I can't face reading it all. Are pets allowed?"], calls: [{extract_content: {url: example.org/tenants/handbook.pdf}}]}
  - {assistant: researcher, messages: ["What's the author's main argument in https://example.org/essays/four-day-week ?"], calls: [{extract_content: {url: example.org/essays/four-day-week}}]}
  - {messages: ["have a look at https://example.com/jobs/118 and find the closing date"], calls: [{extract_content: {url: example.com/jobs/118}}]}
  # sums
  - {messages: ["If I leave 8400 in an account at 4.3% compounded yearly, what will I have after 12 years?"], calls: [{run_python: {code: ["8400|8_400", "12"]}}]}
  - {messages: ["square root of 739841 to 3 decimal places"], calls: [{run_python: {code: "739841|739_841"}}]}
  # no tool
  - {messages: ["I passed my driving test!!"], calls: []}
  - {messages: ["what kind of stuff can you help with"], calls: []}
  - {messages: ["Shorten this: Due to the fact that the venue is unavailable, we have made the decision to postpone the event."], calls: []}
  - {messages: ["Brainstorm five silly names for our pub quiz team"], calls: []}
  - {assistant: librarian, messages: ["ok, off to bed, night night"], calls: []}
  - {messages: ["I always mix up affect and effect. Which one goes in 'this won't ___ you'?"], calls: []}
  - {messages: ["What could I put in a card for a friend who's just had twins?"], calls: []}
  - {assistant: researcher, messages: ["one sec, let me find my notes"], calls: []}
  - {messages: ["feeling pretty nervous about meeting my girlfriend's parents, pep talk please"], calls: []}
  - {messages: ["Make up a very short story about a shy robot."], calls: []}
  - {messages: ["Put this into German: Sorry, we are running a bit late."], calls: []}
  - {assistant: greeter, messages: ["haha you're sweet"], calls: []}
  # follow-ups
  - {messages: ["need the time in Prague", "oops, I meant Budapest"], calls: [{get_current_time_in_timezone: {timezone: budapest}}]}
  - {messages: ["When it's 13:00 in Stockholm, what do the clocks say in Halifax?", "and if we push it to 15:30?"], calls: [{convert_time: {time: "15:30", source: stockholm, targets: [halifax]}}]}
  - {assistant: librarian, messages: ["Choose my holiday read for me", "total beginner, I haven't opened a book since school"], calls: [{update_reading_level: {reading_level: beginner}}, {recommend_book: {}}]}
  - {messages: ["Log Station Eleven as a book I'm reading", "done with it now, 5/5"], calls: [{add_book: {title: station eleven, rating: 5}}]}
  - {assistant: librarian, messages: ["Can you shelve Normal People for me?", "Well, I read it and didn't enjoy it one bit."], calls: [{remove_book: {title: normal people, disliked: true}}]}
  - {given: [{update_reading_level: {reading_level: intermediate}}], messages: ["Know a good adventure novel?", "Kidnapped sounds fun, save that one for me"], calls: [{add_book: {title: kidnapped}}]}
  - {messages: ["Are Bernese mountain dogs friendly?", "aww, make me a picture of one"], calls: [{generate_image: {prompt: bernese}}]}
  - {assistant: greeter, messages: ["hit me with some dog trivia", "knew that already, what else have you got"], calls: [{get_dog_fact: {}}]}
  - {assistant: researcher, messages: ["I'm planning a visit to the Alhambra", "how far ahead do tickets sell out?"], calls: [{web_search: {queries: alhambra}}]}
  - {messages: ["Search for the best budget e-bikes", "now the same for air fryers"], calls: [{web_search: {queries: fryer}}]}
  - {messages: ["Describe the Akita breed for me", "cool, that's what I needed to know"], calls: []}
  - {messages: ["Draft a text cancelling my haircut", "bit stiff, can you make it friendlier"], calls: []}
