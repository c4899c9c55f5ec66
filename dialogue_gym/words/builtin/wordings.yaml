# Rough ways to say each kind of item, which teach the decoder what people may say: one wording a line, each as likely as the next.
# (a|b|) is a choice, which may be empty. $phrase is a value, alone or with words that show its slot.
# They need not be grammatical in every domain, as simulated users speak by speech.yaml.
# The decoder is trained on all of them, so run `dialogue-gym refit` for the kind `words` after a change.

phrase: |
  $value $slot
  $value $slot
  $slot $value
  (the|a|) $slot (of|is) $value
  $value (for|as) the $slot
inform: |
  (i want|i would like|id like|i need|we would like) $phrase (please|)
  (im|we are) looking for $phrase
  (lets say|make it|i was thinking) $phrase
  $phrase
  $phrase
  $phrase (please|)
  (um|uh|well|so|just|maybe|actually|oh|hmm|probably|preferably|ideally) $phrase
  (i want|i need|i would like|id like|we want|we need|we would like|wed like) (something|) $phrase (please|)
  (im|we are|were|) (looking|searching|hoping) for (something|somewhere|) $phrase
  (can|could|would|will) you (please|) (find|get|recommend|suggest|show|give) (me|us|) (something|) $phrase
  (please|) (find|show|get|give) (me|us) (something|anything|one|) $phrase
  (do you have|have you got|do you know of|is there|are there|got) (something|anything|one|any|) $phrase
  (i|id|i would|we would|wed) (prefer|love|rather have|go for|like to have|like to try|like to find) $phrase
  (i fancy|i feel like|im after|im interested in|im in the mood for|im thinking of|i was hoping for|i like) $phrase
  (it|that) (should|must|has to|needs to|ought to) be $phrase
  $phrase (would be|is|sounds) (good|fine|great|nice|best|ideal|better) (for me|)
  $phrase (if possible|if you can|i think|i guess|i suppose|would suit me|works for me|will do)
  (lets (try|say|do|go with|have)|make (it|that)|change (it|that) to|i said|i meant|i mean|try|i asked for) $phrase
  (where can (i|we) (get|find|have)|help me find|i need help finding|can (i|we) (get|have|do)|im trying to find) $phrase
  (i want to|i need to|id like to|i have to|can i|could i) (go|come|travel|book|make it|do|get|see|buy) $phrase
  (im (free|available)|i can (do|come|make it)|i could do|i only have time) $phrase
  (something|anything|somewhere|anywhere|a place|whatever you have|any) $phrase
  (is there|do you have|what is|whats|i need) (a good|a nice|the best|a decent) (place|one|option|) $phrase
  (next|this|this coming|on|on the|in|in the|at|at the|around|by the|for) $value (please|then|maybe|instead|)
  (is|would|will) $value (be|) (possible|available|okay|an option|free)
  (anything|something|sometime|somewhere|any) (in|on|in the|on the|near|at|) $value
  (some|) (good|great|nice|really good|fine|perfect|excellent) $value
  (do you have|have you got|is there|are there) (anything|something|any) (on|in|at|for|with) $value
  (ive|i have|i) changed my mind (i want|make it|) $phrase
  (lets|we could|i might|i think ill) (go for|take|have|try) $phrase (then|instead|after all|)
inform_again: |
  (or|or maybe|or else) $phrase
  (and also|and preferably|and ideally) $phrase
  $phrase
  $phrase
  and $phrase
  (and also|and preferably|also|but|with|that is|and it should be|and make it|preferably|and i want|ideally) $phrase
instead: |
  (how|what) about (something|) $phrase (instead|then|)
  (how|what) about $phrase
  (is there|do you have) (anything else|another one|something else) $phrase
  (another|a different) (one|) $phrase
correction: |
  (but|i said|i want|i meant|it should be|id like|i asked for|make it|rather) $phrase
  $phrase
  $phrase (instead|please|)
deny: |
  not $phrase
  (i|we) (dont|do not) (want|like|need|fancy) $phrase
  (i didnt say|i did not say|i never said|i didnt ask for|i did not ask for|i didnt mean) $phrase
  (anything but|anything except|anything other than|definitely not|certainly not|just not|nothing) $phrase
  (it (shouldnt|should not|must not|cant) be|id rather not have|i hate|i cant stand|im not keen on|forget) $phrase
  (i cant (do|make|make it|come)|i cannot (do|make|come)|im (busy|not free|away|not available)) (on|in|) $phrase
  (im|i am|we are|ill be) (busy|away|on holiday|on vacation|working|unavailable|tied up|booked up|not free) (on|in|in the|all|) $value
  (no more|not|never|nothing|nowhere|not with|not in|not on|not at|avoid|except|other than) (a|the|) $value
  $phrase (is no good|is wrong|doesnt work|does not work|wont work|is not possible|isnt good|doesnt suit me|is out) (for me|)
  (thats|its|that is|) too $value
  (but|and|with|just|please) no $value
  (i dont|we dont|i cant|we cant) (eat|drink|do|go to|listen to|take|afford) $value
  (it doesnt have to be|anywhere but|any day but|all but|im allergic to|im tired of|apart from|besides|instead of|rather than) $value
  not $value
confirm: |
  is it $phrase
  (and|so|but|) (is it|is that|is this|is that one|is this one|is that place) (really|also|) $phrase
  (does it|does that one|do they|does that place) (have|serve|offer|do|play|come with|go) $phrase
  (are you sure|can you confirm|could you check|just to check|just to be sure) (it is|its|that it is|that is) $phrase
  (that is|thats|its|it is|so its|so that is) $phrase (right|isnt it|is it|correct)
  (would that be|will it be|was that|are they) $phrase
  (does|do|is|are) (it|that|this one|the place|they) (actually|really|happen to|) (have|be|serve|) $value
request: |
  (and|) (what is|whats) (the|its) $slot (please|)
  (please tell me|tell me|do you know|do you have) (the|its) $slot
  (and|) (the|) $slot (please|)
  (and|) (what is|whats|what are) (the|its|their) $slot (please|||of that one|of it|there|again)
  (what is|whats) the $slot
  (can|could|may) i (have|get|know|ask|ask for) (the|its|their) $slot (please|)
  (can|could|would|will) you (please|) (give|tell|send|show|read) me (the|its|their) $slot
  (please|) (give me|tell me|tell me about|let me have|let me know|show me) (the|its|their) $slot
  (i need|i want|id like|i would like|ill need|i also need) (to know|to have|) (the|its|their) $slot
  (what|which) $slot (is it|is that|is it in|does it have|do they have|do they do|do they serve|is there|are there|would that be)
  (do you (have|know)|have you got|got) (the|its|their|a) $slot (for it|for them|)
  (what about|how about|and what about) (the|its|their) $slot
  (how many|how much) $slot (does it have|has it got|are there|is it|)
  (does it have|do they have|is there) (a|) $slot
  (i wonder|im wondering|any idea|do you know) what (the|its) $slot is
  (could|can) you (repeat|check|find|look up|spell) (the|its) $slot
  (i meant|i asked for|i was asking about|just|what was) the $slot
  (what|which) $slot (are available|do you have|have you got|can i choose from|is that in|is it on)
  when is (the|) $slot
request_again: |
  and (the|its|their|) $slot
  (and also|as well as|plus|along with) (the|) $slot
  and $slot (too|as well|please)
dontcare: |
  any $slot
  any $slot (is fine|will do|is okay|is good|works|at all|please)
  (i|we) (dont|do not) (really|) (care|mind) (about the|about|which|what|the) $slot
  (the|) $slot (doesnt matter|does not matter|is not important|isnt important|is no object|makes no difference|is irrelevant)
  (no preference|i have no preference|im not fussy|im easy|im flexible|im not bothered) (about|on|for) (the|) $slot
  (whatever|whichever|regardless of|never mind the|forget the|forget about the|ignore the|it can be any) $slot
  (it doesnt matter|doesnt matter|it does not matter) (what|which|about the) $slot
  (it doesnt need|it does not need|i dont need|we dont need|no need for|i can do without|with or without) (a|) $slot
dontcare_asked: |
  (any|anything|either|whichever) (is fine|will do|)
  (i|) (dont|do not) (really|) (care|mind)
  (it|that|) (doesnt|does not) (really|) matter (to me|)
  (any|anything|anywhere|any one|either|either one|whatever|whichever|whenever|wherever|any of them) (is fine|will do|is okay|works||)
  (i have|) no (particular|) preference
  (im not (fussy|bothered|picky|fussed)|im easy|im flexible|not fussed|not bothered|not important|not particularly)
  (you choose|you pick|you decide|up to you|surprise me|its all the same to me|makes no difference|i dont know|no idea)

# For slots that only say yes or no.
has: |
  (one|something|a place|) with (a|) $slot
  (it|that) (must|should|has to|needs to) (have|be|offer|allow) $slot
  (i|we) (need|want|would like|require) (a|) $slot
  $slot (please|is a must|is important|would be good|yes|)
  (is there|do you have) (one|anything|something) (with|that has|that is) $slot
lacks: |
  (one|something|a place|) (without|with no) (a|) $slot
  (i want|i would like|with|and) no $slot
  no $slot (please|)
  (it|that) (must not|should not|shouldnt) (have|be) $slot
  (i|we) (dont|do not) want (a|) $slot
  (not|non) $slot
  (but|and|definitely) no $slot
  no $slot
whether: |
  (and|) (does it have|is there) $slot
  (and|) (does it|do they|does that one) (have|offer|allow|come with|include) (a|any|) $slot
  (is there|is it|are there|has it got) (a|any|) $slot
  (can you tell me|do you know|i wonder) (if|whether) (it has|there is|it is) (a|) $slot
  (what about|how about) (the|) $slot

hello: |
  (hello|hi) (there|)
  (hello|hi|hey|hiya|greetings|good day|howdy)
  good (morning|afternoon|evening)
bye: |
  (goodbye|good bye|bye)
  (goodbye|bye) (for now|then|now|)
  (bye bye|see you|see you later|cheerio|farewell|good night|have a nice day|take care|quit|exit)
  (thats|that is|that will be|thatll be|that was) (all|everything|it) (i need|i needed|for now|for today||) (bye|goodbye|)
  (im done|im all set|i have all i need|nothing else|nothing more|were done|i have to go) (bye|goodbye|)
  (no|) (thats|that is) (it|all)
  (i think|) (that should|that will|thatll) (be all|be it|do it) for now
thankyou: |
  (thank you|thanks)
  (thank you|thanks) (very much|so much|a lot|for your help|for that|anyway)
  (cheers|many thanks|much appreciated|thx|ta|thats very helpful|youve been a great help)
ack: |
  (okay|ok|alright|all right|fine|good|great|perfect|lovely|excellent|cool|brilliant|wonderful)
  (that|it|that one|) (sounds|looks) (good|fine|great|perfect|nice)
  (that|it) (works|suits me|will do|would be fine|is fine|is good|is perfect|is great|works for me)
  (thats|that is) (fine|good|great|perfect|okay)
  (ill take (it|that|that one)|lets do (it|that)|(please|) book (it|that) (please|)|go ahead|i can make that|put me down for that)
affirm: |
  (yes|yeah|yep) (please|)
  yes
  (yes|yeah|yep|yup|yea|aye|y) (please|)
  (yes|yeah|) (thats|that is) (right|correct)
  (right|correct|exactly|indeed|sure|absolutely|of course|certainly|definitely|precisely|uh huh)
  yes (i do|it is|i did|i would|it would|it does)
negate: |
  (no|nope) (sorry|)
  no
  (no|nope|nah|n) (sorry|)
  (no|) (thats|that is) (wrong|not right|incorrect|not correct|not what i said|not what i want|not it)
  (wrong|not really|not at all|not quite|no way|im afraid not|certainly not|i dont think so)
  (no|sorry|) (that (doesnt|does not|wont) (work|work for me|suit me)|i cant (make|do) (it|that) (then|)|im busy then|thats no good|thats too (early|late|far|soon|much))
  (no|not) good (sorry|)
  (that is|thats|its) (not|no) (good|possible|convenient|what im after)
reqalts: |
  (is there|do you have|can i have|how about) another (one|option)
  (is there|do you have|have you got|got|) (anything|something|anywhere|somewhere) (else|different)
  (is there|do you have|can i have|give me|show me|find me|id like|how about|what about|) (another|a different) (one|option|place|choice|suggestion|)
  (are there|do you have|) any (other|more) (options|ones|places|choices|suggestions|ideas)
  (any others|any alternatives|an alternative|what else|what else is there|what else do you have|what else have you got)
  (next|the next one|next one please|not that one|i dont like (that|that one|it)|ive been there|the one after that|nor that|neither|try another|show me more)
  (is there|do you have|have you got|can i have|) (anything|something|one|any|a bit) (later|earlier|sooner|closer|better) (ones|on|in the day|than that|please|)
  (later|earlier) (please|in the day|on|)
reqmore: |
  (tell me|can you tell me|id like to know|can i hear) more (about it|about that|about that one|)
  (more (details|information|info)|tell me about (it|that one)|what is it like|whats it like|describe it) (please|)
repeat: |
  (can|could|would) you (please|) (repeat that|repeat|say that again|say it again|repeat it) (please|)
  (please|sorry|) (repeat|repeat that|say that again|say again|come again|once more|one more time)
  (pardon|pardon me|sorry what|what was that|what did you say|huh|i beg your pardon|excuse me what)
  (sorry|) i (didnt|did not) (catch|hear|get) (that|you|it)
help: |
  (please|) help (me|please|)
  (i need|can i get|can i have) (some|) help
  what (can|do) (you do|i say|i ask|i ask for|i do|you know|you offer|i search for)
  (what are (my|the) (options|choices)|what options (are there|do i have)|(what is|whats) available|what can i choose from)
  (how does this work|how do i use this|im (lost|confused)|i dont understand|what do you mean|who are you|what is this)
  (can|could) you help (me|)
  i want to (talk|speak) to (a human|a person|someone|an operator)
restart: |
  (lets|can we|can i|i want to|id like to|please|) (start|begin) (over|again|afresh|from scratch|from the beginning|from the top)
  (restart|reset|new search|start a new search|forget everything|forget all that|clear everything|scrap all that) (please|)
"null": |
  (um|uh|er|hmm|erm|well|oh|so)
  (hang on|hold on|wait|just a moment|let me think|let me see|one moment|give me a moment)
  (i want|im looking for|id like|i need|what is the|can you|is there a) (um|uh|something|)
  (what is|whats|how is) (the weather|the news|your job|the meaning of life) (like|)
  (how are you|tell me a joke|are you a robot|you are funny|im hungry|im tired|im new here|this is silly|i have a question)
  (id like|i want|i need|can i) (to|) (make|book|arrange|buy|get) (an appointment|a booking|a reservation|a ticket|a table)

# These name a slot without saying anything of it. They only teach the decoder.
aside: |
  (we|i) (love|enjoy|could do with|just want|are after|really like) (good|some|a|great|a nice|decent|a bit of) $slot
  (to|and) (grab|have|enjoy|go for|get) (a|some) $slot (somewhere|first|together|)
  (with|for) (good|nice|great|decent|a good|a nice|some) $slot
  (later|early|somewhere|sometime) in the $slot
