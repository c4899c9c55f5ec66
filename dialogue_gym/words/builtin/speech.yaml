# How simulated users build a turn, in any domain. columns.yaml has what depends on the kind of column.
#
# A rule has one wording a line, each as likely as the next. [terse,plain] keeps a line to those styles, and [rough]
# lines, which come from wordings.yaml, only teach the decoder. (a|b|) is a choice, which may be empty, and {a|b} is one
# that a caller makes alike throughout a call. "a" becomes "an" where it must. $name is another rule, a role from
# columns.yaml, or one of these:
#   $wanted  a noun phrase for all the clause's items: "a cheap hotel in the north with parking"
#   $head, $pres, $posts  its noun, and what stands before and after that
#   $preds, $shorts, $slots, $topics  a list of the items, in the role `pred`, `short`, `slot` or `the_slot`
# The decoder is trained on all of them, so run `dialogue-gym refit` for the kind `words` after a change.

counted: a $pres $head $posts
uncounted: (something|something|one) $posts

please: |
  [terse] (, please||)
  [plain] (, please|||)
  [polite] (, please|, please|, if possible|, if you would|)
  [chatty] (, if possible|, if you can|, if that's possible|, ideally|, please|||)
ask_please: |
  [terse,plain,chatty] (, please|||)
  [polite] (, please|, please|)
filler: |
  [terse,plain,polite] (|)
  [chatty] ({um|well|so|oh|hmm|er},|actually,|let's see,||||)
i_want: |
  [terse] {i want|i need}
  [plain] (i want|i need|i'd like|i would like)
  [polite] (i would like|i'd like|i would prefer|i'd prefer)
  [chatty] (i'd love|i'd really like|i think i'd like|i'd quite like|i'd like|ideally i'd like)
should: |
  [terse] {must|should}
  [plain] (should|needs to|has to|must)
  [polite] (should|should preferably|would need to|ought to)
  [chatty] (really needs to|should ideally|would have to|should probably|has to)
fine: (fine|good|great|ideal|perfect|best|nice|lovely)

# Wishes
opening: |
  [terse] $wanted $please.
  [terse] (looking for|i need|i want|need|find me|get me|show me) $wanted.
  [plain] (i'm|i am|we're|we are) (looking for|looking for|searching for|trying to find|after) $wanted.
  [plain] (i need|i want|i'd like|we need|we want|i need to find|i want to find) $wanted $please.
  [plain] (can you find me|can you find|can you help me find|do you have|is there|have you got) $wanted?
  [plain] (find me|help me find|please find|show me|i need information on|i need help finding) $wanted.
  [polite] (could|would|can) you (please|kindly|possibly|) (help me find|recommend|suggest|find me|look up|search for|help me locate|tell me about) $wanted?
  [polite] (i would like|i'd like|we would like) (to find|to find|some information about|some help finding|your help in finding) $wanted $please.
  [polite] i (wonder|was wondering) (if|whether) you (could recommend|could suggest|could find me|might have|know of) $wanted.
  [polite] (would you happen to (have|know of)|would you be able to (find|recommend|suggest)|might you have) $wanted?
  [polite] (i am interested in|i'm calling about|i would be grateful for|i'm enquiring about|i am seeking|i'd appreciate help finding) $wanted.
  [chatty] $story, (and|so) (i'm looking for|i'm after|i need|i'm trying to find|i'd love to find|i'm hoping to find|i could really use) $wanted.
  [chatty] $story. (can you find me|do you know of|could you dig up|have you got|can you point me to|can you think of) $wanted?
  [chatty] $filler (what i'm after is|what i really need is|i'm on the lookout for|i've been trying to track down|i'm hunting for|i've set my heart on) $wanted.
  [chatty] (any chance you could find me|i don't suppose you have|do you happen to know of|do you think you could find) $wanted?
story: |
  i (hope|am hoping|really hope) you can (help|help me out|give me a hand|save me some searching)
  (a friend|my sister|my brother|a colleague|my neighbour|somebody|my cousin|my boss) (gave me your number|said you could help|told me to call you|recommended you|suggested i try you)
  i've (been searching for ages|had no luck online|never used this service before|been meaning to call|been putting this off|been asking around)
  i'm (making some plans|sorting a few things out|in a bit of a hurry|new to all this|doing a little research|planning ahead|getting organised)
  (my partner|my wife|my husband|my family|my mother|my daughter|my son|my dad) (asked me to call|left this to me|wants me to sort this out|put me in charge of this)
  (this should be a quick one|sorry to bother you|here's the thing|i've got a quick question|i could do with some advice)
want: |
  [terse] $wanted $please.
  [terse] $shorts $please.
  [terse,plain,polite,chatty] $filler $i_want $wanted $please.
  [plain,chatty] (i'm|i am|we're) (looking for|looking for|after|interested in) $wanted.
  [plain] (do you have|is there|can you find|can i get|have you got) $wanted?
  [polite] (could|would) you (please|) (find me|look for|recommend|suggest|check for) $wanted?
  [polite,chatty] (i was hoping for|i'm hoping to find|i was thinking of|what i have in mind is) $wanted.
  [chatty] $wanted would be $fine.
  [chatty] (let's go for|let's try|see if you can find|what i'm really after is) $wanted.
next_topic: |
  [terse] (also|and|now|next,|i also need) $wanted $please.
  [plain] (i also need|i'm also looking for|i also want|now i need|i'll also need|i need|i'm looking for) $wanted.
  [plain,chatty] can you (also|) (find me|help me find|help me with) $wanted?
  [polite] (could|would) you (also|please also|now|) (help me find|find me|look for|help me with) $wanted?
  [polite] (i would also like|i'd also like|in addition, i need|i am also looking for|next, i would like) $wanted $please.
  [chatty] (while i've got you|one more thing|oh, and before i forget|while we're at it|moving on), (i need|i'm looking for|i'm after|i could use) $wanted.
broad_topic: |
  [terse] (i need|looking for|) $short.
  [plain,chatty] (i need|i'm looking for|i want to find|i'm trying to find) $short.
  [polite] (i would like to find|i am looking for|i'd like some help finding) $short.
back_to: (about|for|as for|regarding) the $value,
instead: |
  (how|what) about $wanted (instead|then|)?
  [plain,polite,chatty] (do you have|is there|could you try|can we try) $wanted instead?
  [rough] $rough_instead
swap: |
  (how|what) about $short (instead|then|)?
  [plain,polite,chatty] $filler (how|what) about $short (instead|then|)?
  [polite,chatty] (could|can) (we|you) try $short instead?
correction: |
  (i said|i want|i need|i asked for|i'm looking for) $wanted.
  [polite,chatty] (what i'd like is|i was actually after|i'd actually like|i meant) $wanted.
  [rough] $rough_correction
besides: |
  it $should $preds.
  [plain,polite,chatty] $i_want it to $preds.
travel: |
  [terse] $posts $please.
  [terse,plain,polite,chatty] $filler $i_want to (travel|go) $posts $please.
  [plain,chatty] (i'm|i'll be|we're|i am) (travelling|going) $posts.
  [plain] i (need|have) to (travel|go) $posts.
  [polite] (i am planning to|i'm hoping to|i intend to|i wish to) travel $posts.
  [chatty] (the plan is to|i'm planning to|i was hoping to|i've got to) (travel|go) $posts.
travel_instead: (how|what) about (going|travelling) $posts (instead|)?
details: |
  [terse] $posts $please.
  [plain,polite,chatty] $filler (i need it|i'd like it|it's|it will be|that would be|make it) $posts $please.
  [polite,chatty] (could|can) you (make|do) (it|that) $posts?
details_instead: (how|what) about $posts (instead|then|)?
booking: |
  [terse] (book it|) $posts.
  [plain,chatty] (i need it|i want to book it|it's|i'd like to book|i need a booking) $posts.
  [polite] (i would like to book it|i'd like a reservation|the booking would be|i'd like to reserve it) $posts $please.
appointment: |
  [terse] $posts $please.
  [terse,plain,polite,chatty] $filler $i_want (an appointment|to come|to come in) $posts $please.
  [plain] (i can come|i'm free|i'm available|i can make it) $posts.
  [plain,chatty] (can i come|can i come in|do you have anything|is there anything|can you see me|have you got anything) $posts?
  [polite] (would it be possible to come|could i have an appointment|might you have an opening|could you see me) $posts?
  [polite,chatty] (it would suit me best|i was hoping|it would be easiest for me) to come $posts.

# A reply to a question about the slot
reply: |
  [terse] $short.
  [terse,plain,polite] $short $please.
  [plain,polite,chatty] $wish
  [polite,chatty] $wish
  [plain,chatty] (let's say|make it|make that) $short.
  [polite,chatty] $short would be $fine.
  [chatty] $filler $short, (i think|i guess|i suppose|if you can|ideally).
  [rough] $value (please||)
  [rough] $rough_inform
dontcare_asked: |
  [terse] (any|anything|whatever|no preference|don't care|don't mind|doesn't matter|any will do).
  [plain] (i don't (care|mind)|it doesn't matter|it does not matter|(anything|any) is fine|i have no preference).
  [polite] (i have no particular preference|i don't mind at all|it doesn't matter to me|anything would be fine|i really don't mind).
  [chatty] $filler (i'm not (fussy|picky|bothered)|i'm easy|i don't really (care|mind)|it doesn't really matter|it's all the same to me|i'm flexible) (, to be honest|, honestly||).
  [rough] $rough_dontcare_asked
dontcares: |
  [terse] (don't care|don't mind|no preference) about $topics.
  [plain,polite,chatty] (i don't (care|mind) about|i have no preference (about|on)|i'm not (fussy|bothered) about) $topics.

# Questions
tell_me: |
  [terse,plain] (can i (get|have)|can you (give|tell) me)
  [polite] (could i (have|get)|may i (have|ask for|know)|(could|would) you (kindly||) (tell|give) me|could you let me know)
  [chatty] (do you (happen to|) (have|know)|can i just get|could you (tell|give) me|would you mind giving me|any chance you could tell me)
requests: |
  [terse] $slots $please.
  [terse,plain,polite,chatty] $tell_me (the|the|its) $slots $ask_please?
  [plain] what are (the|its) $slots?
  [plain,polite,chatty] (i need|i'd like|i'll need|i'd like to know|i just need) (the|its) $slots $please.
request: |
  [terse] (the|) $slot (?|, please.)
  [terse,plain,chatty] $filler what $is (the|the|its) $slot $ask_please?
  [plain,polite,chatty] $tell_me (the|the|its) $slot $ask_please?
  [plain,polite] (i need|i'd like|i'd like to know|i would like to know|please tell me) (the|its) $slot.
  [polite,chatty] (do you know|could you tell me|can you check) what (the|its) $slot $is?
is_it: |
  [terse,plain] (is it|is it|is that|is that one)
  [polite] (is it|is that|can you confirm that it is|may i check that it's|could you tell me if it is)
  [chatty] (just to check,|just to be sure,|and|so|sorry,|) (is it|is that|is that one|is it definitely)
does_it: |
  [terse,plain] (does it|does it|does that one)
  [polite] (does it|may i ask, does it|just to confirm, does it)
  [chatty] (just to check,|just to be sure,|and|so|) (does it|does that one|does it definitely)

# Acts without a slot. Those that end in _and lead into the rest of the turn.
hello_and: |
  [terse,plain] {hi|hello},
  [polite] {hello|good day|hello there},
  [chatty] {hi there|hey|hello there|hiya|hi},
  [rough] $rough_hello
hello: |
  [terse,plain] {hi|hello} (.|.|?)
  [polite] {hello|good day|hello there}.
  [chatty] {hi there|hey|hello there|hiya|hi} (.|.|, is anyone there?|, can you hear me?)
  [rough] $rough_hello
yeah: |
  [terse] {yes|yep|yeah}
  [plain] {yes|yes|yeah}
  [polite] yes
  [chatty] {yeah|yes|yep}
affirm_and: |
  $yeah,
  [polite,chatty] $yeah, that's (right|correct),
  [rough] $rough_affirm
affirm: |
  $yeah.
  [terse] (correct|right|$yeah).
  [plain,polite,chatty] $yeah, (that's right|that's correct|that is right|please).
  [polite] (yes, indeed|that is correct|yes, certainly).
  [chatty] ($yeah, exactly|$yeah, absolutely|$yeah, you've got it|$yeah, definitely).
  [rough] $rough_affirm
negate_and: |
  [terse,plain] {no|no|nope},
  [polite,chatty] no,
  [rough] $rough_negate
negate: |
  [terse,plain] {no|no|nope}.
  [polite] (no|no, sorry|i'm afraid not|no, i'm afraid not).
  [chatty] (no, not really|no, i don't think so|hmm, no|oh, no, sorry|no).
  [rough] $rough_negate
ack_and: |
  [terse,plain] {okay|ok|all right|fine},
  [polite] {very good|all right|okay|good},
  [chatty] {great|okay|cool|lovely|perfect|brilliant},
  [rough] $rough_ack
ack: |
  [terse,plain] {okay|ok|all right|fine}.
  [polite] (very good|all right|okay|very well|that's fine).
  [chatty] (oh,|ah,|) (okay|all right|great|okay, good|okay, cool).
  [rough] $rough_ack
accept: |
  [terse] ({okay|ok|all right|fine}|good|that works).
  [plain] (okay,|) (that works|that's fine|that will do|sounds good|that works for me).
  [polite] (that would be (fine|perfect|lovely|excellent)|that suits me (very well|nicely)|that sounds (good|ideal)).
  [chatty] (great|perfect|lovely|brilliant|wonderful), that (sounds good|works for me|sounds great|suits me|will do nicely).
  [rough] $rough_ack
thanks: |
  [terse] {thanks|thanks|cheers|thank you}
  [plain] ({thanks|thank you}|{thanks|thank you} for (your|the) help)
  [polite] (thank you (very much|so much|for your help|for your time|kindly|)|many thanks)
  [chatty] (thanks (a lot|so much|a million|ever so much|for all your help)|thank you so much)
thankyou_and: |
  $thanks,
  [rough] $rough_thankyou
thankyou: |
  $thanks.
  [polite,chatty] $thanks, (that's very helpful|you've been a great help|i appreciate it|that's very kind).
  [rough] $rough_thankyou
bye: |
  [terse] {bye|goodbye}.
  [plain] (that's all,|that's all i need,|||) {bye|goodbye}.
  [polite] (that will be all,|that is everything i needed,||) goodbye.
  [polite] (goodbye, and have a (good|nice|pleasant) day|goodbye).
  [chatty] (that's everything,|i think that's it,|i'm all set,||) (bye for now|bye now|bye|take care, bye|see you, bye).
  [rough] $rough_bye
reqalts: |
  [terse] (anything else|any others|another one|what else|other options)?
  [plain] (is there|do you have|have you got) (anything else|another one|another option|something else)?
  [polite] (could you (suggest|find|offer) (another one|an alternative|something else)|are there any other (options|choices)) $ask_please?
  [chatty] $filler (what else (have you got|is there|do you have)|are there any others|can you try another one)?
  [rough] $rough_reqalts
reqmore: |
  [terse] (more details, please|tell me more).
  [plain,polite,chatty] (can|could) you tell me (a bit|a little|) more (about it|about that one|)?
  [rough] $rough_reqmore
repeat: |
  [terse] (pardon|say again|come again|what was that)?
  [plain,polite] (can|could) you (repeat that|say that again) $ask_please?
  [polite] (i beg your pardon|i'm sorry, would you repeat that)?
  [chatty] sorry, (i didn't (catch|hear|get) that.|what was that?|what did you say?)
  [rough] $rough_repeat
help: |
  [terse] help $please.
  [plain,polite,chatty] (what can i (say|ask for)|what are my options|can i get some help|what can you do)?
  [rough] $rough_help
restart: |
  [terse] (start over|start again|restart).
  [plain,chatty] let's start (over|again|from scratch).
  [polite,chatty] (can|could) we start (over|again|from the beginning) $ask_please?
  [rough] $rough_restart
"null": |
  [terse] (um|uh|hmm|er|wait).
  [plain] (um|hmm|hang on|hold on|let me think|let me see).
  [polite] (one moment|just a moment|give me a moment|let me think|bear with me) (, please|).
  [chatty] {um|well|so|oh|hmm|er}, (let me think|let me see|hang on a second|hold on|give me a second|where was i).
  [rough] $rough_null
