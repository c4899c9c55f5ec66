# How people type, as patterns over any domain. sentences.py expands them; they only teach the reader.
#
# A rule has one pattern a line, and "3* " makes one three times as likely. (a|b|) is a choice.
# $rule expands a rule for the slot in hand: "rule.style" for the first of the slot's styles that has one, else "rule".
#   $rule.any takes the plain rule. $v is the value, $s a word for the slot, $less, $more and $least are comparatives.
# :x says what is said of it: + wanted, - refused, ? checked, ! asked for, ~ of no matter, 0 nothing.
# @x takes another slot in hand: new, asked, stated, fact or a style. @other takes another value of the same slot.
# [affirm] gives a marker, and [<=] the relation of the next value. [has x] and [lacks x] test the domain for a
# style or a trait, and [is x] and [isnt x] the slot in hand.

# Whole turns, by what the system has said

open: |
  14* $greeting $wishes $tail
  9* $greeting $hard $tail
  2* $greeting $limit:+@ordered
  $greeting $hard_of@flag
  2* $greeting $opening
  $greeting $opening . $wishes
  $greeting $wishes . $ask
  $greeting $byname
  $hello
  $stray
  2* $waive@new
  2* no $it:-@new
  $greeting $byname
  9* [has origin] $greeting $journey $tail
  8* [has topic] $greeting $switch $tail
  2* [has party] $greeting $booking
  4* [has calendar] $greeting $anytime
  2* [has start_time] $greeting $plain_time:+@start_time
  4* [has calendar] $greeting ($limit:+@ordered|$refuse:-@day|$want:+@day $in:+@part)
asking: |
  12* $hedge $answer:+@asked $tail
  3* $hedge $answer:+@asked (,|.|and|, and) $wishes
  2* $answer:+@asked $further
  2* $answer:+@asked (.|, and|and) $ask
  4* $hedge $indifferent $tail
  2* $indifferent (,|.|, but|but|, just|as long as|, so long as|, provided) $condition
  $indifferent (.|,|, just) $ask
  2* $waive@asked $tail
  $waive@asked (,|.|, but|as long as) $condition
  5* $hard_of@asked
  3* $lead $wishes
  $hard
  $ask
  $stray
  2* [asked flag] $yes (, $want:+@asked|, $want:+@new|)
  2* [asked flag] $no (, $refuse:-@asked|, $want:+@new|, $waive@asked|)
  $no (,|.) $indifferent
  [has origin] $journey
  4* [has party] $booking
  $limit:+@ordered
  [has topic] $lead $switch
  [has calendar] $anytime
  [help] (what|which) (are my options|are the options|can i choose from|do you have|have you got|is there|are there|is available)
checking: |
  4* $yes $tail
  2* $no
  3* $yes (,|.|) $repeat_it@stated
  2* $yes (,|.|, and|and|, but) $wishes
  $yes (,|.) $ask
  5* $no (,|.|) $correction@stated
  2* $correction@stated
  2* $no (,|.) $hard_of@stated
  $hard_of@stated
  $no (,|.) $wishes
  $waive@stated
  $indifferent
  $stray
choosing: |
  4* $hedge $answer:+@stated $tail
  2* (either|either one|both|whichever|either of them|any of those) (is fine|will do|works|is ok|) [indifferent]
  (neither|neither of them|none of those) [negate] (, $wishes|)
  2* $hard_of@stated
  $asking
offering: |
  9* $lead $ask $tail
  3* $lead $check:?@new
  2* $lead $whether@flag
  $lead $check:?@new (and|.|, and) $ask
  3* $another
  $another (,|.|) $wishes
  3* $lead $instead@new
  4* $lead $wishes $tail
  7* $lead $hard
  2* $no (,|.) $hard_of@stated
  4* $lead $compare@bounded
  2* [has start_time] $lead $plain_time:+@start_time
  $lead $earlier
  [has calendar] $anytime
  3* $closing
  2* $approval
  $no
  $yes
  $thanks
  $lead $byname
  $stray
  $lead $waive@new
  2* $lead $book
  8* [has party] $lead $booking
  6* [has topic] $lead $switch $tail
  3* [has origin] $lead $journey
  $lead $hard_of@flag
  $lead $unanswerable
  [reqmore] (tell me more|can you tell me more about (it|that one|them)|more (details|information) please|what is it like|describe it)
proposing: |
  4* $yes $tail
  3* $approval
  3* $lead $book $tail
  4* ($yes|$approval|$lead $book) (,|.|!) ($thanks|$thanks , $bye|$bye|$thanks and $bye|$see_you)
  $see_you [ack]
  3* $no
  2* $decline
  [has calendar] ($earlier|$anytime)
  2* $another
  $no (,|.) $closing
  3* $no (,|.) ($hard_of@stated|$wishes|$instead@new)
  3* $hard_of@stated
  2* $instead@new
  $yes , but ($wishes|$ask)
  2* $lead $ask
  $wishes
  $stray
  $thanks
  3* [has party] $lead $booking
  [has topic] $lead $switch
no_match: |
  6* $lead $instead@stated
  2* $lead $instead@new
  3* $lead $wishes
  2* $lead $waive@stated (, $wishes|)
  2* $hard
  $indifferent
  2* [has calendar] $anytime
  $earlier
  $closing
  $another
  $ask
  [has party] $lead $booking
inviting: |
  3* $closing
  2* $no (,|.|) $closing
  $no
  2* $yes (,|.) ($wishes|$ask)
  3* [has topic] ($yes ,|$lead) $switch $tail
  6* $offering
  2* $open

# Small talk

greeting: |
  7*
  2* $hello (,|.|!|)
  $aside (,|.|, so|and|, and)
  $hello , $aside (,|.|and)
  $hedge
hello: |
  3* [hello] (hello|hi|hey|hiya|howdy|greetings|hi there|hello there|good day)
  2* [hello] (good morning|good afternoon|good evening|morning ,|evening ,) (to you||||)
opening: |
  [hello] (i need|i want|i'd like|i would like|we need|we'd like|i'm looking|i'm hoping|can i|could i) (to|) (find|buy|get|order|choose|arrange|purchase|rent|hire) (something|a $noun|some information|a few things)
  [hello] (i need|i want|i'm looking for|we need) (something|some information|a $noun|a recommendation|some advice|ideas|information about a $noun)
  [books] (i need to|i want to|i'd like to|can i|could i|may i|i'm calling to) (make|book|arrange|get|set up|schedule) (an appointment|a booking|a reservation|a visit|a meeting|a slot)
  [hello] (can|could) you help me (find|choose|plan|with) (something|a $noun|my trip)
lead: |
  9*
  3* $approval (,|.|!)
  2* $thanks (,|.|!)
  $approval , $thanks .
  3* $hedge
  $yes (,|.)
  $no (,|.)
  $no , $thanks .
  $aside (,|.)
hedge: |
  9*
  3* (um|uh|well|oh|hmm|so|actually|sorry|erm|look|listen|honestly|ah|now|also|and|anyway|by the way|on second thoughts|in that case|then|first of all|first|one more thing|to be honest|if you don't mind|if it's not too much trouble|sorry to bother you|oh i forgot|i almost forgot|last thing) (,|)
  (hang on|hold on|wait|just|give me|one|let me think for|bear with me) (a second|a sec|a moment|a minute|one second|two seconds|one moment|) (,|.|...)
  (let me (think|see|check)|let me check my (diary|calendar|notes)|i'm not sure|i don't know|not sure|good question|why not|i can't decide) (,|.|, maybe|, but|, perhaps)
tail: |
  12*
  (in|here in|somewhere in|while i'm in) $town [lacks town] [lacks origin]
  3* (please|, please|if possible|, if you can|if that's ok|, i think|, i guess|for me|for us|then|if you have one|, if it's not a problem|, if you don't mind|, no rush)
  (,|.) $thanks
  2* (,|.|because|, as|since|, so) $aside
  (.|,) (can you help|can you help me with that|do you have anything like that|any ideas|what do you recommend|is that possible|what have you got|any suggestions|is there one|can you do that|would that work) ?
aside: |
  2* (it's|it is|this is|) (for|with) (my|our|a|some|two) $v:0@adj (friend|friends|guest|guests|colleague|wife|husband|visitors|in-laws|client)
  (my|our) (friend|wife|husband|guest|boss|mother) (is|happens to be) $v:0@adj
  (it's|this is|it will be) (my|our) (first|second|third|last) (time|trip|stay|day|try|attempt|holiday|booking|call) (here|in town|with you|)
  (i'm|we're) (new|visiting|just visiting|on holiday|on a trip|a tourist|in town|coming to town|planning a trip|not from around) (here|)
  (it's|it is) for (my|our|a) (birthday|anniversary|wedding|conference|mother|boss|friend|daughter|colleague|project|$junk)
  (my|our) (wife|husband|partner|son|friend|sister|parents|boss|doctor|neighbour) (is coming|recommended you|told me to call|is with me|is picky|asked me|will join me|can't wait)
  (i|we) (don't know|do not know|have never been to|am not familiar with|can't find) (the town|this place|my way around|much about it|anything)
  (i'm|i am|we're) (so|really|very|a bit|not|) (excited|tired|hungry|starving|in a hurry|lost|late|busy|fussy|bored|sure yet)
  (i am|i'm|my son is|she is|he just turned) (25|34|7|12|61|18) (years old|)
  (i have|i've got|we have) (a|one|2|3|two) (question|questions|things to ask|ideas|problems|quick question)
  (my name is|this is|it's) (Sam|Alex Smith|Maria|Mr Brown|Jo) (here|speaking|)
  (i|we) (called|tried|asked|came) (before|earlier|once|twice|last year|a while ago|3 times)
  (i|we) (hope|think|heard|guess) (you can help|it's good|that's not a problem|it isn't too hard|this works)
  (i|we) (love|enjoy|could do with|just want|are after) (good|some|great|a nice|decent|a bit of) $s:0@adj
  (the|my|our) $junk (is|was|has been) $junk
  (i|we) (may|might) (be late|be wrong|need a while|bring a friend)
  (no|not a) (problem|worries|big deal|hurry)
  2* (any|one|either|each|both|all|which) of (the|those|these) (two|three|four|2|3|5) (places|options|choices|ones|you mentioned)
  (i'll|i can|i will) (do|sort out|call them|handle|find) (it|that|the rest) (myself|later|alone|on my own)
  2* [lacks party] (a table|a room|space|something|it's|there's room) for (two|2|3|four|4|5|six|one) (people|of us|persons||)
  [lacks length] (it's|i'm here|we're staying) for (two|2|3|four|5) (nights|days|weeks)
  (i have|i've got|with) the same (requirements|problem|question|idea|needs)
  (i'm|we're|while i am|i'll be) (in|visiting|coming to|staying in|new to) $town
  [lacks today] (today|tonight|tomorrow|this evening|this weekend)
  (i|we) (don't|do not|can't|didn't) (know what to (pick|choose|do)|want to (wait|fuss|be late)|have much time|have a clue|say this before)
stray: |
  (um|uh|hmm|erm|well|oh|so|hang on|hold on|wait|just a moment|let me think|one moment|give me a second|wait a second)
  (what is|how is|what's) (the weather|the news|your job|the meaning of life|your favourite $junk) (like|)
  (how are you|tell me a joke|are you a robot|you are funny|this is silly|i like the place|i like this|whatever you say|lol)
  2* $aside
  2* $junk ($junk|$junk $junk|)
  [lacks question] (0|2|3|7|9|12|25|100)
  2* [repeat] (can|could|would) you (please|) (repeat that|repeat|say that again|say it again|repeat it) (please|)
  2* [repeat] (sorry ?|what ?|huh ?|eh ?|pardon|pardon me|excuse me ?|come again|say again|once more|one more time|repeat|repeat please|sorry , what|what was that|(sorry ,|) what did you say|i beg your pardon)
  [repeat] (sorry ,|) i (didn't|did not|couldn't) (catch|hear|get) (that|you|it)
  2* [help] (help|help me|please help|i need help|can i get some help|can you help|what can (i say|i ask|you do|i search for)|how does this work|i'm (lost|confused)|i don't understand|what do you mean|who are you|what are my options)
  [help] (i want to|can i|let me) (talk|speak) to (a human|a person|someone|an operator)
  2* [restart] (let's|can we|can i|i want to|i'd like to|please|) (start|begin) (over|again|afresh|from scratch|from the beginning) (, $wishes|||)
  [restart] (restart|reset|new search|start a new search|forget everything|forget all that|clear everything|scrap all that)
"yes": |
  5* [affirm] (yes|yes|yeah|yep|yup|yes please|sure|yea|aye|y)
  2* [affirm] (yes ,|yeah ,|) (that's right|that is correct|correct|exactly|right|absolutely|of course|definitely|certainly|indeed|you got it|spot on|that's it exactly)
  [affirm] (yes|yes ,) (i do|it is|i would|please do|that's the one|go ahead|why not)
  [affirm] (sure , why not|why not|please do|i think so|by all means|i don't see why not|yes , no problem)
"no": |
  6* [negate] (no|no|no|nope|nah|no sorry|sorry , no|oh no|no no|n)
  2* [negate] (no ,|) (that's|that is) (wrong|not right|incorrect|not correct|not what i said|not what i want|not it|not what i meant)
  [negate] (wrong|not really|not at all|not quite|no way|i'm afraid not|certainly not|i don't think so|absolutely not|not exactly|definitely not)
decline: |
  2* [negate] (no ,|sorry ,|) (that|it) (doesn't|does not|won't|wouldn't) (work|work for me|suit me|do|be possible)
  [negate] (no ,|sorry ,|) (i|we) (can't|cannot|won't be able to) (make|do|manage) (it|that) (then|)
  [negate] (no ,|) (i'm (busy|away|working) then|that's no good|no good|not good|that's not (good|possible|convenient|ok|great|fine))
  2* [negate] (no ,|please|) (don't|do not|no need to|i don't want to|i don't need you to|i'd rather not|i'm not ready to|you needn't) (book|reserve) (it|that|anything|) (yet|now|just yet|)
  [negate] (not (yet|now|right now|just yet|at the moment|at this time)|maybe later|no booking|i don't need a (booking|reservation))
approval: |
  4* [ack] (ok|okay|alright|all right|fine|good|great|perfect|lovely|excellent|cool|brilliant|wonderful|awesome|super|nice|very good|fantastic|got it|i see)
  2* [ack] (that|it|that one|this|) (sounds|looks|seems) (good|fine|great|perfect|nice|lovely|ideal|like a plan|just right)
  2* [ack] (that|it) (works|suits me|will do|would be (fine|great)|is (fine|good|perfect|great)|works for me|will work|should be fine)
  [ack] (that's (fine|good|great|perfect|ok)|not bad|no problem|can't complain|i can make that|i can do that|fine by me|deal|i'm happy with that)
thanks: |
  3* [thankyou] (thanks|thank you)
  2* [thankyou] (thanks|thank you) (very much|so much|a lot|for your help|for that|anyway|again|for all your help|for the information|for your time|a million)
  [thankyou] (cheers|many thanks|much appreciated|thx|ta|i appreciate it|that's very helpful|you've been a great help|you have been very helpful)
bye: |
  4* [bye] (bye|goodbye|good bye|bye bye|bye for now|bye then)
  2* [bye] (see you|see you later|cheerio|good night|take care|farewell|talk to you later|have a (nice|good|great|lovely) (day|evening|morning|afternoon|night|weekend|one)|enjoy your (day|evening|weekend))
see_you: |
  [bye] (see you|i'll see you|see ya|we'll see you|until) (then|there|soon)
done: |
  [bye] (i think|i believe|) (that's|that is|that will be|that'll be|that was|that should be) (all|everything|it) (i need|i needed|for now|for today|for me|i need today|today|i need for today|i needed today||)
  [bye] (i'm done|i'm all set|we're all set|i have (all|everything) i need|nothing else|nothing more|we're done|i have to go|that covers it|i don't need anything else|quit|exit)
closing: |
  2* $bye
  3* $thanks (,|.|!|and|) $bye
  2* $done (. $thanks|, $thanks , $bye|, $bye|)
  $thanks (,|.) $done
  $approval (,|.) ($thanks ,|) ($bye|$done|$see_you)
  $yes , $thanks (,|.|) $bye
  $no (,|) $thanks (, $bye|. $done|)
another: |
  3* [reqalts] (is there|do you have|have you got|got|can you find|) (anything|something|anywhere|somewhere) (else|different) (?|)
  3* [reqalts] (is there|do you have|can i have|give me|show me|find me|i'd like|how about|what about|try|) (another|a different) (one|option|place|choice|suggestion|)
  2* [reqalts] (any others|any alternatives|what else (is there|do you have|have you got|)|are there (any|) (other|more) (options|ones|places|choices)|show me more)
  [reqalts] (next|the next one|next one please|not that one|i don't like (that|that one|it)|i've been there|the one after that|not that)
  [lacks bounded] [reqalts] (is there|do you have|can i have|) (anything|something|one|a bit) (later|earlier|sooner|closer|better) (in the day|than that|please|)
book: |
  4* [books] (please|can you|could you|i'd like to|i want to|let's|go ahead and|i would like you to|we'd like to|can i|i'll|just|) (book|reserve) (it|that|that one|this one|it for me|that for us|a table|a room|a place|a seat) (please|now|then||)
  [books] (i'd like|i want|can i make|please make|i need|let's make) (a|the) (booking|reservation) (there|please|)
  [books] (i'll take (it|that|that one)|let's do (it|that)|put me down for (it|that)|sign me up|go ahead|go for it|do it|confirm it|pencil me in|we'll have it|lock it in)
earlier: |
  3* (i'll take|i prefer|let's go with|go back to|what about|actually|i liked|||) the $offer (please|after all||)
  [lacks calendar] (what is|what's|) the $s:!@fact (of|for) the $offer
plain_time: |
  [is clock] ($asking_for $thing|$asking_for a $noun||) (([>=] (after|from|not before|no earlier than|any time after)|at|around|[>] later than) $v|between [>=] $n and [<=] $v@other|from [>=] $n (to|until) [<=] $v@other|[>=] $v or later)
  [is clock] (is there|do you have|i'd like|) (anything|something|one|a) ($less|$more) (one|please|||)
anytime: |
  2* any $s:~@day (is fine|will do|works||||)
  [indifferent] (as soon as (possible|you can)|asap|right away|the (first|next|earliest) (available|free|possible) (slot|appointment|one|)|the earliest (you have|you can do|)|the soonest you have|as early as possible)
  [indifferent] (when are you (free|available)|what do you have|what have you got|when is there anything free|whenever (you like|you can|suits you|)|whatever is free)
  (the|) (first|next|earliest) (available|free|possible) (slot|appointment|one|) $mod:+@new
indifferent: |
  4* [indifferent] (i|we|) (don't|do not|really don't|don't really) (care|mind) (at all|either way|which|much|about that||)
  3* [indifferent] (it|that|) (doesn't|does not|doesn't really|really doesn't) matter (to me|much||)
  4* [indifferent] (any|anything|anywhere|any one|either|whatever|whichever|whenever|wherever|any of them|any kind|any time|anytime|all) (is fine|will do|is ok|works|is good|would be fine|||)
  2* [indifferent] (i have no|no|i don't have a|i don't have any) (particular|real|strong||) preference
  [indifferent] (i'm not (fussy|bothered|picky|fussed|particular)|i'm easy|i'm flexible|not fussed|not important|not particularly|i'm open to anything|nothing in particular)
  [indifferent] (you choose|you pick|you decide|up to you|surprise me|it's all the same to me|makes no difference|whatever you recommend|i couldn't care less)

# Wishes

thing: |
  3* (something|one|a place|somewhere|anything|an option|ones|places)
  3* a $head
  (a|some) (good|nice|decent|great|lovely|proper|suitable|$junk) $head
head: |
  2* (place|one|spot|option)
  2* $noun
  5* $v:+@kind
wishes: |
  8* $want:+@new
  6* $asking_for $np:+@new $further
  3* $asking_for a $pre:+@new ($pre:+@new|) $head ($further|)
  3* $want:+@new (.|, and|and|,|. also ,|, but) $also:+@new
  2* $it:+@new (,|and|) $it:+@new (, $it:+@new|)
  ($it:+@new|$np:+@new) (,|,|, but|but|) $notmod:-@new
  $pair:+@new (,||) $pair:+@new
  $np:+@new $further
  $asking_for a $head (.|,) $also:+@new (and $pred:+@new|)
pair: |
  $s (:||) $v
further: |
  (for|with|to take) (my|our|some) ($v:0@adj|) (friend|friends|guest|guests|colleague|wife|husband|visitors|client)
  5* (,|and|||) $mod:+@new
  2* $mod:+@new (,|and|) $mod:+@new
  (, preferably|, ideally|, and preferably|, if possible|, but|, maybe) $mod:+@new
  (that|which) (should|must|will|can) $pred:+@new
  (, but|but|and|,|) $notmod:-@new
also: |
  3* (it|that|the $noun) (should|must|has to|needs to|ought to|will need to) (also|) $pred
  (i'd|i would|we'd) (like|prefer|want|need) it to $pred
  (make sure it's|preferably|ideally|i'd like it|i need it|make it) $mod
  2* $want
condition: |
  2* (it's|it is|they are) $mod:+@new
  2* $wishes
  it (can|will|does) $pred:+@new
  (it's not|it isn't|it is not) $it:-@new
asking_for: |
  5* (i want|i need|i'd like|i would like|we want|we need|we'd like|i'm looking for|i am looking for|we're looking for|looking for|need|want)
  3* (can|could|would|will) you (please|) (find|get|recommend|suggest|show|give|help me find|look for|search for|tell me about) (me|us|)
  2* (please|) (find|show|get|give|recommend|suggest) (me|us|)
  3* (do you have|have you got|do you know of|is there|are there|got|do you know|would you have|do you happen to have|what do you have in the way of|might there be)
  2* (i'd|i would|we'd|i|we) (prefer|love|rather have|go for|like to have|like to try|like to find|really like|much prefer|be happy with|fancy|enjoy|adore|appreciate)
  2* (i feel like|i'm after|i'm interested in|i'm in the mood for|i'm thinking of|i was hoping for|i'm craving|i'm keen on|i'm into|i'm dying for|i could do with|i'm searching for|i'm trying to find|i've set my heart on)
  (where can i (get|find)|where is|where's|help me find|i need help finding|can i (get|have)|i need information (on|about)|i was wondering if you have|i wonder if there is|what's a good|which is the best)
  (i wouldn't mind|i would not say no to|i never say no to|you can't go wrong with|you can't beat|i can't get enough of|i'm not against|i don't object to|why not|why don't we try|don't you have|isn't there|can't you find|i can't wait to try|i can't resist|nothing beats|there's nothing like|i'm not sure but maybe|i want nothing but|it can only be|i've never tried it but i'd like|i don't want anything but|i have nothing against|don't forget i need)
  (let's (try|say|do|go with|have)|make it|i'll (take|have|go with)|just|only|maybe|perhaps|preferably|probably|definitely)
want: |
  (i'm|i am|we're|we are) (not|not at all|hardly|never) (opposed to|against|averse to|allergic to|tired of|bored of|sick of) $it
  8* $asking_for $np
  2* $asking_for $it
  2* $np
  $it
  2* ($it|$np) (would be|is|sounds) (good|fine|great|nice|best|ideal|better|perfect|lovely|ok|my favourite|what i want|a must|essential|not bad|no problem) (for me||)
  ($it|$np) (will do|works for me|would suit me|suits us|it is|would work|would do nicely|wouldn't hurt|wouldn't be bad)
  2* (it|that) (should|must|has to|needs to|ought to) $pred
  (the|my|our) $s (should be|is|must be|will be|has to be|would be) $amt
  ($s $amt|$s : $amt|$amt for the $s|$amt as the $s)
answer: |
  5* $amt
  3* $it
  3* $mod
  4* $want
  (let's say|make it|i think|maybe|probably|preferably|i'd say|how about|what about|ideally|just|i guess|that would be|it's|it will be|i said) ($it|$mod)
repeat_it: |
  $answer:+
correction: |
  3* $answer:+@other
  2* (i said|i meant|i want|it should be|i asked for|make it|i'd rather have|it's) $it:+@other (instead|please||)
  2* $it:+@other (,|) (not|and not|rather than|instead of) $it:-
  2* not $it:- (,|but|, but|.|, i said|, i want) $it:+@other
  (i didn't say|i never said|i didn't ask for|i didn't mean|i did not want|who said) $it:- (, i said $it:+@other|)
instead: |
  5* (how|what) about ($it:+@other|$np:+@other|$mod:+@other) (instead|then|||) (?|) [reqalts]
  (can|could) (we|you) (instead|rather|then) (try|do|go for) $mod:+@other
  2* (can|could) (you|we) (try|do|check|make it|look for|change it to|switch to) ($it:+@other|$np:+@other) (instead|then|)
  2* (let's|i'll|we could|please|then) (try|go for|take|have|do|go with) ($it:+@other|$np:+@other) (instead|then|after all|)
  (i've changed my mind|change of plan|scratch that|forget that|never mind|that's too bad|what a pity|that won't work|if there isn't one|if that's not possible|if not) (,|.) $want:+@other
  [reqalts] (is there|do you have) (anything else|another one|something else|a different one) $mod:+@other
  (change|switch|move) (it|that|the $s) (from $v:0|) to $v:+@other

# Refusals, contrasts, corrections and second choices

hard: |
  6* $hard_of@new
  2* $hard_of@new (,|.|, and|and|, but) $also:+@new
  2* $wishes (,|.|, but|but|, and|and|, though) $hard_of@new
  $refuse:-@new (,|.|and|, and) $refuse:-@new
  $waive@new (,|.|, but|but|as long as) $condition
  $wishes (,|.|, and|, but) $waive@new
hard_of: |
  14* $refuse:-
  5* $contrast
  4* $second_thought
  4* $fallback
  2* $either
  3* $neither
  2* $hearsay
  $waive
hard_of.bounded: |
  6* $limit:+
  3* $range:+
  2* $second_thought
  $fallback
  2* $compare
  $waive
hard_of.flag: |
  5* $refuse:-
  3* $waive
  2* $insist:+
hard_of.count: |
  2* $hard_of.any
  2* $limit:+
  $range:+
hard_of.day: |
  3* $hard_of.any
  $limit:+
hard_of.party: |
  $second_thought
  $contrast
refuse: |
  7* $asking_for $thing (, but|but|,||||) $notmod
  2* $thing (, but|but|,|||) $notmod
  $notmod
  5* $disliking ($it|$it|$it|$np_alone) (at all|today|though|really|very much|any more|again|this time|||||||) [lacks today]
  3* $disliking $it
  3* (anything|everything|anywhere|whatever|any $s|any kind|all|something|any of them) (but|except|except for|other than|apart from|besides|save|bar|aside from|excluding|that isn't|that's not|as long as it's not|so long as it isn't|provided it is not|unless it's|but not|, just not|is fine except|will do but|is ok apart from|works , only not) $it
  3* (not|no|no more|definitely not|certainly not|just not|please not|please no|never|nothing|preferably not|ideally not|rather not|absolutely no|enough|none of that) $it (please|thanks|for me|again||||)
  4* $it $is_bad
  2* (it|that) (shouldn't|should not|must not|mustn't|can't|cannot|had better not|is not to) $pred
  (make sure|be sure|see to it that|just make sure|i hope|i'd prefer that|it's important that) it (doesn't|does not|won't) $pred
  (i|we) (don't|do not|wouldn't) (want|like) it to $pred
  (i'd|i would|we'd) (rather|prefer|like) it (not|didn't|not to|did not) $pred
  $it is (the one thing|the last thing|something|what|not something) (i|we) (won't have|can't stand|don't want|would never pick|avoid|can't do)
  (please|can you|could you|let's|try to|i'd like to|i want to|we should|you can|) (avoid|skip|exclude|leave out|rule out|drop|steer clear of|stay away from|keep away from|filter out|ignore|cross off|get rid of|forget|pass on|do without|remove|omit|ditch) $it
  (please|) (don't|do not|never) (give me|show me|suggest|offer|recommend|send me to|bother with|include|even mention|pick) ($it|$np_alone)
  (my|our) (wife|husband|partner|son|friend|kids|mother|boss|guests) (hates|can't stand|doesn't like|won't touch|dislikes|is allergic to|refuses|can't have|isn't keen on|won't go near|detests) $it
  (i|we) (had|tried|did|went for) $it (yesterday|last time|last week|already|before) (, so|and|,|, so please) (not that|not again|something else|i want a change|anything else|hated it|never again|i'd like something different)
  (the last thing i want is|what i don't want is|the one thing i can't stand is|spare me|the only thing i dislike is|i draw the line at|no thanks to|i'll pass on|i could live without|i'd say no to|who wants) $it
disliking: |
  5* (i|we) (don't|do not|really don't|don't really|wouldn't|never|definitely don't|didn't|no longer) (want|like|fancy|enjoy|feel like|care for|do|go for|want any|wish to have|think i want|think i'd like|want to try)
  3* (i|we) (hate|dislike|detest|loathe|despise|can't stand|cannot bear|can't abide|can't face|can't have|can't eat|can't use|can't take|can't afford|avoid|refuse|reject|object to|won't have|won't accept|resent|dread|can't handle|can't stomach)
  4* (i'm|i am|we're|we are) (not|not really|not very|not that|not at all|not so|never|hardly|not too|no longer) (keen on|into|interested in|a fan of|fond of|up for|looking for|after|big on|crazy about|wild about|happy with|in the market for|feeling|sold on|excited about|in a mood for|one for|comfortable with)
  2* (i'm|i am|we're) (so|a bit|really|) (tired of|sick of|fed up with|bored of|bored with|allergic to|done with|over|against|off|through with|scared of|wary of|put off by|trying to avoid|no fan of|opposed to|weary of)
  (i've had enough of|i've had too much|i've gone off|i have no interest in|i have no use for|i've never liked|i have a problem with|i'd rather not have|i'd prefer not to have|i would hate|i'd rather avoid|i have no wish for|i've given up|i've had it with|i'm no longer into|i've seen enough|i can't be doing with|i have had my fill of)
  (i'm|i am|we're) not (really|exactly|quite|particularly|||) (in the mood for|hungry for|after|keen on|up to|ready for)
is_bad: |
  3* (is|is|would be|are|sounds) (no good|not good|out|wrong|not for me|not ok|not an option|out of the question|not my thing|bad|terrible|awful|a no|impossible|not possible|not what i want|not ideal|off the table|a problem|difficult|tricky|useless|horrible|boring|a dealbreaker|not my style|not my cup of tea|unsuitable|a bad idea|not great|not acceptable|ruled out|too much) (for me|for us|||)
  2* (doesn't|does not|won't|will not|wouldn't|isn't going to|can't|never) (work|do|suit me|suit|work for me|appeal|appeal to me|interest me|agree with me|cut it|fit|help|be possible)
  (gives me|brings on|causes me) (a rash|nightmares|trouble|pain|the creeps|problems|cramps|a stomach ache)
  (makes me (ill|sick|sad)|gives me a headache|bores me|annoys me|puts me off|drives me mad|scares me|disgusts me|sucks)
  (? no thanks|? no way|? not for me|? never|, no|? i'd rather not)
contrast: |
  3* ($asking_for|) $it:+ (,|) (not|and not|but not|rather than|instead of|as opposed to|over|in place of|, never|and no) $it:-@other
  2* (not|no) $it:-@other (,|but|, but|, but rather|.|, rather|;) $it:+
  3* $refuse:-@other (,|.|, so|;|, but) $want:+ (instead|)
  2* $refuse:-@other (,|.|, so|;|-) (how about|what about|can we do|could it be|try|maybe|let's say|so|make it) $it:+ ($mod:+@new|||) (instead|?|)
  2* $want:+ (,|.|, but|because|, as|but) $refuse:-@other
  (instead of|rather than|in place of) $it:-@other (,|) $want:+
  (i|we) (prefer|like|would take|would choose) $it:+ (to|over|more than|better than) $it:-@other
  (swap|replace|exchange) $it:-@other (for|with) $it:+
  $it:+ (is|would be|sounds) (better|nicer) than $it:-@other
second_thought: |
  6* ($want:0@other|$it:0@other|$asking_for $np:0@other) (,|.|...|-|) $oops (,|) ($it:+|$it:+|$amt:+|$mod:+) (instead|please|||)
  2* $want:0@other (,|.) $oops (,|.) $want:+
  2* ($asking_for|) a $pre:0@other $head ($mod:+@new||) (,|.|-) $oops (,|) $v:+
  6* ($asking_for|) a $pre:0@other $v:+@kind ($mod:+@new||) (,|.|-|) $oops (,|) ($v:+|$it:+)
  3* ($asking_for|) a $v:+@kind $mod:0@other (,|.|-) $oops (,|) ($it:+|$mod:+)
  (i said|i asked for|i told you|i typed|i wrote|i wanted|i was going to say|at first i wanted|i was thinking of|we had planned on|originally it was) $it:0@other (but|, but|. however ,|, but now) (i meant|i mean|i want|i'd prefer|it should be|let's do|make it|i really need) $it:+
  (did i say|sorry , did i say) $it:0@other ? (i meant|i mean|make that) $it:+
  (change|switch) (that|it|) from $v:0@other to $v:+
oops: |
  3* (sorry|oops|no|wait|no wait|oh|actually|er|sorry no|hang on|my mistake|whoops|um no|apologies) (,|) (i mean|i meant|make that|make it|let's say|rather|i meant to say|that should be|change that to|better make it)
  2* (i mean|i meant|or rather|make that|no wait|no , sorry|actually no|scratch that|correction|no actually|wait no|sorry|actually|on second thought|strike that|no , hang on|forget that|oops)
fallback: |
  5* $want:+ (,|.|;|, but|, and|, or) $failing (,|) $second_best
  2* $it:+ (if possible|if you can|if you have it|ideally|preferably|first|if there is one|by preference) (,|.|;) (otherwise|else|or else|if not|failing that|or) (,|) $it:0@other
  (ideally|preferably|my first choice is|i'd prefer|best would be) $it:+ (,|.) (but|though|although|and) $it:0@other (would do|is ok too|would also be fine|is my second choice|at a pinch|as a backup|if need be|would be acceptable|is a fallback)
  $it:+ (is|would be) my (first choice|preference|favourite|top pick) (,|and|, with|, then) $it:0@other (my second|second|comes second|as a backup|is the runner up|next|after that)
  (i could live with|i'd settle for|i could accept|i can put up with) $it:0@other (,|) (but|though) (i'd prefer|i really want|i'd rather have|ideally) $it:+
  $want:+ (,|.) (with|and|or) $it:0@other (as a backup|as a second choice|as a last resort|as plan b|if you must|if all else fails|only if there's nothing else)
failing: |
  3* (if not|otherwise|failing that|or else|else|alternatively|worst case|at a push|if need be)
  3* if (there is none|there isn't one|there's nothing|you don't have (that|one|any)|that's not (possible|available)|that doesn't work|that fails|you can't|none is available|there are none|it's full|that's taken|you can't find one|nothing comes up)
  if (there's no|you don't have|you can't (do|find)|there isn't any) $it:0
second_best: |
  3* ($it:0@other|$np:0@other) (will do|is fine|would be ok|works too|is ok|would do|is fine too|then|is also good|could work|)
  2* (then|) (i'll take|i'd go for|try|how about|let's do|i could do|maybe|i'd accept|give me|i can live with|we'll have|i'd settle for) ($it:0@other|$np:0@other)
either: |
  2* ($asking_for|) (either|) $it:+ or (maybe|perhaps||) $it:+@other
  $it:+ or $v:+@other (, either is fine|, whichever|, i don't mind which|would be fine|will do)
neither: |
  2* (neither $it:- nor|not $it:- or|no $it:- or|not $it:- and not|no $it:- and no|not $it:- , not|not $it:- nor|nothing $it:- or) $it:-@other (please|either||)
  2* $disliking $it:- (or|nor|and|, or) $it:-@other
  (anything|anywhere|any $s) (but|except|other than|apart from) $it:- (or|and|, $v:-@other or) $v:-@other
  $asking_for $thing (that is|that's|which is) (neither $amt:- nor|not $amt:- or) $amt:-@other
  $thing (,|) $notmod:- (but|and|,|, and|, but) $notmod:-@other (either|)
  $refuse:- (,|.|, and) (nor|and neither is|same for|the same goes for|or) $it:-@other
  [is day] (i'm busy|i can't do|i'm away|i work|i am not free|i can't make) $on:- (and|or|, and also|,) ($on:-@other|$v:-@other)
  $it:- and $it:-@other (are both out|are no good|don't work|are not for me|won't do|are impossible)
hearsay: |
  [is place] (i|we) (live|work|am staying|are staying|am now|parked) $mod:0@other (,|) but (i want|we want|want|i need|i'd like) (something|one|to go|to be|a place) $mod:+
  (my friend|my wife|someone|a colleague|everyone) (suggested|recommended|wanted|likes|said|prefers) $it:0@other (,|) but (i want|i'd prefer|i'd rather have|i need|let's do) $it:+
  (last time|yesterday|last year|usually|normally) (i|we) (had|went for|took|chose|get|have) $it:0@other (,|.|, but|but) (this time|now|for a change) (i want|i'd like|let's try|make it|) $it:+
  (i|we) (like|love|don't mind) $it:0@other (,|) but (this time|now|right now) (i want|i need|it has to be|i'd prefer) $it:+
  (i|we) (used to (like|want|prefer)|already (have|tried)) $it:0@other (,|.|, so) (now|) $want:+
waive: |
  5* (any|any|any|whatever|whichever) $s:~ (is fine|will do|is ok|works|at all|you like|you have|please||)
  4* (i|we) (don't|do not|really don't|don't really) (care|mind) (about the|about|which|what|the|what the) $s:~ (is|or $s:~@new|||||)
  4* (the|) $s:~ (and $s:~@new|||||) (doesn't matter|does not matter|is not important|isn't important|is no object|makes no difference|is irrelevant|isn't an issue|is not a concern|is up to you|can be anything|is flexible|doesn't really matter)
  2* (no preference|i have no preference|i'm not fussy|i'm easy|i'm flexible|i'm not bothered|i'm not picky|i'm not worried|i don't have a preference|i'm open) (about|on|for|as to|regarding|with) (the|) $s:~ (or $s:~@new||||)
  (regardless of|never mind the|forget the|forget about the|ignore the|it can be any|no particular|no specific|in any|it doesn't matter (what|which)|no matter the) $s:~
  2* (it|that) (doesn't|does not) (have|need) to $pred:~
  (i don't (care|mind)|it doesn't matter) (if|whether) (it's|it is) $it:~ (or not|)
  (not necessarily $it:~|$it:~ or not , i don't mind|$it:~ isn't (essential|a must|necessary|required))
np: |
  $thing $mod
np_alone: |
  (something|anything|one|a place|somewhere) $mod
it: |
  $amt
amt: |
  $v
mod: |
  (with|with a|with the|that has) $s (of|) $amt
notmod: |
  (not|that is not|that isn't|which is not|but not) $mod
pred: |
  be $mod

# Questions

ask: |
  8* $question@fact
  4* $question@fact (and|,|, and|as well as|plus|along with|and also) (the|its|their||) $s:!@fact (too|as well|please||)
  2* (can i (get|have)|what (is|are)|i need|please give me|could you tell me|i'd like) (the|their|its) $s:!@fact , (the|) $s:!@fact (, and|and) (the|) $s:!@fact
  $question@fact (?|.) (and|also|and also ,) $question@fact
  3* $set_question@fact
  $q:!@fact (is|does|will|would|) (it|that|a ticket|the $noun|one|a trip) (cost|be|take|) ($mod:+@new|)
  (what|which) $s:!@kind (of|) $noun (is it|is that|it is|they are)
  (can i have|what is|i need|and|please tell me) (the|its) ($noun|) $s:!@name
  $set_question@fact (, and|and|?) $question@fact
  (i don't need|not|never mind|i already have|i didn't ask for|i know) the $s:0@fact (,|.|, but|, just|, only) (i need|i want|what is|just|) the $s:!@fact
  $question@fact (,|) (not|rather than) the $s:0@fact
  (thanks for|thank you for) [thankyou] the $s:0@fact (,|.) $question@fact
question: |
  5* (and|) (what is|what's|what are|what was) (the|its|their) $s:! (please|of that one|of it|there|again|for that|of the $noun||||) (?|)
  4* (can|could|may) i (please|also|just||) (have|get|know|ask for) (the|its|their|a) $s:! (please||) (?|)
  3* (can|could|would|will) you (please|also|) (give|tell|send|show|provide|get|find|check|confirm|look up|repeat) (me|us|) (the|its|their) $s:!
  2* (please|just|) (give me|tell me|let me have|let me know|send me|get me|get) (the|its|their) $s:!
  3* (i need|i want|i'd like|i would like|i'll need|i also need|i just need|all i need is) (to know|to have||) (the|its|their) $s:!
  3* (and|just|) (the|its|their||) $s:! (please|?|)
  2* (what|which) $s:! (is it|is that|is it in|does it have|do they have|do they do|do they serve|is there|would that be|are they in|does it come in|are there|are available) (?|)
  (do you (have|know)|have you got|got|do they have|does it have|is there) (the|its|their|a) $s:! (for it|for them|) (?|)
  (what|how) about (the|its|their) $s:!
  (i wonder|i'm wondering|any idea|do you know|can you tell me|i don't know|i forgot|you didn't say) what (the|its|their) $s:! is
  (how many|how much) $s:! (does it have|has it got|are there|is it|) (?|)
question.flag: |
  $whether
set_question: |
  (and|so|can you tell me|||) $q:! (?|please|exactly|again|it ?|that ?|it cost|it take|is it|does it take|the $noun|located|)
unanswerable: |
  3* (what is|what's|can i have|i need|give me|do you have|i've lost|i forgot) (my|the|a|our) (order|ticket|account|customer|tracking|seat|room|table|membership|serial|flight|confirmation|reference|booking|reservation|invoice|platform|licence) number [lacks details]
  (what is|what's|tell me) the number of (visitors|reviews|staff|options|results|$junk)
  (do they|does it) (have|offer|take|sell|allow) (a|any|) $junk
  (is it|are they) (any good|safe|popular|busy|open|nice|worth it|$junk)
  (which one|what) (do|would) you (recommend|suggest)
  (my|our) (number|phone number|address|email) is (01234 567890|on file|the same|not important)
check: |
  5* (and|so|but|||) (is it|is that|is this|is that one|is this one|is that place|are they|is the $noun) (really|also|actually|definitely|||) ($it|$mod) (?|?|)
  3* (does it|does that one|do they|will it|would it|does this one) (really|also|actually|||) $pred (?|?|)
  (are you sure|can you confirm|could you check|just to check ,|just to be sure ,|do you know if|can you tell me if|can you tell me whether|i wonder if|please confirm) (it is|it's|that is|they are) ($it|$mod)
  (that is|that's|it's|so it's|so that is|and it's) ($it|$mod) (, right|, isn't it|, is it|, correct|, yes) (?|)
  (isn't it|isn't that|wasn't it|was that|did you say) ($it|$mod) ?
  is (the|its|their) $s $amt (?|)
check.flag: |
  $whether
byname: |
  3* (i'm looking for|tell me about|what can you tell me about|do you know|i need information (on|about)|i want to go to|can you find|how about|i've heard of|i'd like|what about|i'll take|let's go with|i'm interested in) $v:+@name
  2* $asking_for a (particular|specific|) ($noun|place) (called|named|. it's called|, the name is|by the name of) $v:+@name
  3* (what is|what's|can i have|i need|give me) the $s:!@fact (of|for|at) $v:+@name
  (what is|what's|i need|) $vs:+@name $s:!@fact
  3* ($asking_for|) (a|one|the) ($pre:+@new|$pre:+@adj|) $v:+@name (please|$mod:+@new||)
  $v:+@name (please|sounds good|would be great|, what's their $s:!@fact|)
  (does|is) $v:+@name (have|offer|) $s:!@flag ?
  is $v:+@name $mod:?@new ?
  (not|anything but|i don't like|i don't want|anywhere except|i've already been to|something other than) $v:-@name

# Values that describe, such as a colour or a cuisine

it.adj: |
  4* $v
  2* $v $s
  (something|anything|a|the) $v (one|stuff||)
pre.adj: |
  6* $v
  (very|really|fairly|nice|good|proper|reasonably|truly) $v
  $v ($s|priced|style|coloured)
np.adj: |
  4* (a|an|some|the|a good|a nice|any|) $pre $head
  2* (some|good|) $v $s
  2* (something|somewhere|anything) (quite|really|more|a bit more|||) $v
  3* $thing $mod
mod.adj: |
  3* (that is|that's|which is|that are) $v
  3* (with|serving|that serves|that does|offering|that has|which offers|selling|specialising in) $v ($s|$s|)
  3* (in the|with a|in a|of|at a|of the) $v $s
  (in|made of|in the style of) $v
pred.adj: |
  3* be $v
  (have|serve|offer|do|sell) $v ($s|)
  be in the $v $s
  come in $v
notmod.adj: |
  4* (that isn't|that is not|that's not|which isn't|which is not|that aren't|not) $v
  3* (not|that isn't|that's not|nothing|but not) (too|so|very|overly|that|at all|terribly|exactly) $v
  2* (that doesn't|which does not|that won't|that don't|where they don't) (serve|do|have|offer|sell|come in) $v ($s|)
  2* (without|with no|other than|except|excluding|minus|avoiding|free of|less) $v ($s|)
  (not in|outside|outside of) the $v $s
refuse.adj: |
  14* $refuse.any
  2* ($asking_for|) (a|some|something|anything|any) (non|non -) $v ($head|)
  (that's|that is|it's|that one is|those are|it sounds) (too|far too|a bit too|way too|much too) $v (for me|)
  (nothing|not|not anything|nowhere) (too|very|overly) $v
it.kind: |
  3* a $v
  2* $v
  (the|any) $v
  $vs
np.kind: |
  5* (a|an|a good|a nice|some|the|any|a $junk) $v
  a $v (to visit|to go to|nearby|in town|for my trip|of some sort|type place)
  $vs
  $thing $mod
mod.kind: |
  (that is|that's|which is|like|such as) a $v
  (of the|in the|with the) $s (of|) $v
pred.kind: |
  3* be a $v
  be (of|in) the $s (of|) $v
notmod.kind: |
  (that isn't|that's not|which is not|other than|not|except|besides) a $v
it.maker: |
  3* $v
  (a|the|anything by|anything from) $v
pre.maker: |
  $v
mod.maker: |
  3* (by|from|made by|with|run by|taught by) $v
  (whose $s is|with the $s) $v
np.maker: |
  a $v ($head|)
  $thing $mod

# Places

it.place: |
  4* the $v
  2* $v
  2* the $v ($s|side|part of town|end|of town|part of the city)
  2* (anything|anywhere|somewhere|being|staying) (in|near) the $v
pre.place: |
  $v
mod.place: |
  5* in the $v
  3* (in|on|at) the $v ($s|side|part of town|side of town|of town|of the city|end of town|section)
  4* (near|close to|next to|by|around|beside|opposite|towards|right by|located in|situated in|at) the $v
  2* (not far from|not too far from|within walking distance of|a short walk from|no distance from|handy for|never far from|that isn't far from|5 minutes from|not a long way from|as close as possible to) the $v
  (in|near) $v
notmod.place: |
  3* (not|that isn't|that's not|which is not|but not) (in|near|close to|by|next to|anywhere near|too close to|around) the $v
  (far|far|a long way|not near|too far) from the $v
  4* (away from|far away from|well away from|a long way from|nowhere near|outside|outside of|out of|miles from|as far as possible from|far from|further from|clear of|beyond|distant from|a good distance from|off) the $v
refuse.place: |
  8* $refuse.any
  (i|we) (don't want to|can't|won't|would rather not|refuse to|hate to) (go to|be in|be near|stay in|get to|travel to|drive to) the $v
  the $v is (too far|too noisy|too busy|too far away|a long way|hard to get to|too crowded)
want.place: |
  8* $want.any
  (i'm|we're|i'll be|i am) (staying|working|based|living|) (in|near|at) the $v
  (i|we) (want|would like|need|prefer) to (be|stay|go|eat) $mod
it.town: |
  $v
pre.town: |
  $v
mod.town: |
  4* in $v
  (near|around|close to|based in|at|not far from) $v
notmod.town: |
  (not in|outside|outside of|away from|that isn't in|far from|nowhere near|anywhere but|out of) $v

# What something has

it.extra: |
  4* $v
  $v $s
pre.extra: |
  $v
mod.extra: |
  5* (with|with some|with good|with a|that has|featuring|offering|for|known for|that does|playing|serving|including|with plenty of) $v ($s|||)
  where (i|we) can (get|do|have|hear|find|enjoy) $v
pred.extra: |
  (have|offer|include|do|play|serve|come with) $v
notmod.extra: |
  5* (without|with no|without any|minus|free of|free from|but no|and no|sans|lacking|hold the|with zero) $v ($s|||)
  3* (that doesn't|which does not|that won't|where they don't|that never) (have|do|play|serve|offer|include|come with|contain) (any|) $v
  (where there is no|where there isn't any|that has no|that's not about|with anything but) $v

# Slots that say yes or no

it.flag: |
  3* $s
  (a|free|the|some|good|on site) $s
pre.flag: |
  $s
amt.flag: |
  $s
mod.flag: |
  5* (with|with a|with free|that has|that has a|that offers|which includes|that includes free|including|offering|that comes with|that provides|with its own) $s
  with (both|free|) $s and (a|free|) $s@flag
  (where there is|with access to) (a|) $s
  with $s (included|available)
pred.flag: |
  4* (have|offer|include|provide|come with) (a|free||) $s
  (have|include) (free|) $s (and|as well as) (free|) $s@flag
notmod.flag: |
  5* (without|with no|without a|without any|but no|and no|minus the|lacking|that lacks|that has no|without free) $s
  4* (that doesn't|which does not|that does not|that won't|where they don't) (have|offer|include|provide|come with) (a|any|free||) $s
  (where there is no|where there isn't a) $s
  (without|with no|with neither) $s (or|nor) $s@flag
want.flag: |
  5* $asking_for $np
  5* (i|we) (need|want|would like|require|must have|do need|will need|also need|really need|have to have|would prefer) $it
  2* (it|that|they) (should|must|has to|needs to) $pred
  2* $it (please|is a must|is important|would be good|is essential|is required|would be nice|is necessary|matters|too|as well|is needed)
  $np
  ($s : yes|$s yes|$s)
  (do any of them|does one of them|do any|which ones|which of them) $pred ?
  $insist
insist: |
  (i|we) (can't|cannot|couldn't|won't) (do|manage|live|go|stay|cope) without $it
  (nothing|not one|nowhere|not|don't give me anything|i don't want one|never) without $it
  (don't forget|make sure there is|make sure it has|remember|it's no good without|it's useless without) $it
refuse.flag: |
  10* ($asking_for|) $thing $notmod
  4* (no|without|not|definitely no|please no|with no|absolutely no) $s (please||)
  3* (i|we) (don't want|do not want|hate|would rather not have|can't stand|want no|dislike|prefer no|would prefer not to have) (a|any||) $s
  2* (it|that) (shouldn't|should not|must not|mustn't|can't) $pred
  ($s : no|$s no|avoid $s|$s is (not wanted|a dealbreaker|a no))
waive.flag: |
  4* (i|we) (don't|do not|won't|don't really) (need|require) (a|any|free||) $s:~ (or $s:~@flag||||)
  3* (it|that) (doesn't|does not) (need|have) to $pred:~
  3* $it:~ (doesn't matter|is not important|isn't necessary|is optional|is not needed|isn't required|is not a must|makes no difference|or not , i don't mind|isn't essential|is not an issue)
  2* (no need for|i can do without|with or without|i don't care about|never mind the|i'm not bothered about|forget the|i can live without) $it:~
  (i don't (care|mind)|it doesn't matter) (if|whether) (it has|there is|they have) $it:~ (or not|)
whether: |
  5* (and|||) (does it|do they|does that one|does this place|will it|does the $noun) (also|||) $pred:! (?|?|)
  2* (is there|has it got|have they got|are there|will there be) (a|any|free|) $s:! (there|) (?|)
  2* (can you tell me|do you know|i wonder|i need to know|could you check|let me know|i'd like to know) (if|whether|whether or not) (it has|there is|they have|they offer) (a|free|) $s:!
  (is|are) (the|) $s:! (included|available|free|provided|extra) (?|)
  (what about|how about|and) (the|) $s:! ?
  (doesn't it|don't they) $pred:! ?
it.allowed: |
  $s
mod.allowed: |
  3* (that allows|which accepts|that takes|that welcomes|allowing|that permits|suitable for|good for|ok with) $w
  2* where $w (are|is) (allowed|welcome|permitted|ok)
  (where i can bring|where we can take) (my|our|the) $w
  (with|that is|that's) $s
pred.allowed: |
  3* (allow|accept|take|permit|welcome) $w
  be $s
notmod.allowed: |
  3* (that doesn't|which does not|that won't) (allow|accept|take|permit) $w
  2* where $w (are not|aren't|is not|isn't) (allowed|welcome|permitted)
  2* (without|with no|free of|that bans|that forbids) $w
  where $w (are|is) (banned|forbidden|prohibited)
want.allowed: |
  4* $want.flag
  $w (must be|should be|have to be|need to be) (allowed|welcome|permitted)
  (i'm bringing|i have|we're coming with|i'll have|we travel with) (my|our|a|two) $w
whether.allowed: |
  4* (are|is) $w:! (allowed|permitted|welcome|ok|accepted) (there|inside||) (?|?|)
  3* (do they|does it|will they) $pred:! (?|)
  2* (can|may|could) (i|we) (bring|take|come with) (my|our|a|the|) $w:! (?|)
  (is it|are they) $s:! (?|)
  (do you know|can you tell me) (if|whether) $w:! (are|is) (allowed|welcome)
it.quality: |
  $s
mod.quality: |
  (that is|that's|which is|that are) $s
np.quality: |
  (a|something|one that's) $s ($head|)
pred.quality: |
  be $s
notmod.quality: |
  (that isn't|that is not|not|which is not|that's not|non) $s
whether.quality: |
  3* (is it|is that|is that one|are they|is this one) (also|really||) $s:! (?|)
  (do you know|can you tell me) (if|whether) it is $s:!

# Amounts

amt.amount: |
  3* $v
  5* $bound
bound: |
  4* [<] (under|below|less than|lower than|fewer than|<|just under|anything under|$less:0 than) $v
  4* [<=] (at most|up to|max|maximum|a maximum of|no more than|not more than|within|<=|not over|not above|no higher than|nothing over|nothing above|not exceeding|no $more:0 than|capped at|as much as) $v
  2* [<=] $v (or less|or under|or below|at most|max|tops|at the most|or lower|and under|or fewer|maximum|or $less:0|and no more|at the very most)
  4* [>] (over|above|more than|higher than|greater than|>|in excess of|exceeding|beyond|upwards from|$more:0 than) $v
  4* [>=] (at least|minimum|min|a minimum of|no less than|not less than|no fewer than|>=|not under|not below|from|starting at|upwards of|nothing under|nothing below|no lower than|no $less:0 than) $v
  2* [>=] $v (or more|or over|or above|and up|and above|plus|+|at least|minimum|upwards|or higher|or $more:0|and upwards|at the very least)
  [=] (exactly|precisely) $v
  (about|around|roughly|approximately) $v
limit: |
  6* $want
  2* (i|we) (don't want|do not want|can't take|won't accept|can't have|don't need|can't go) (anything|one|it|) $beyond
  2* (it|that) (shouldn't|should not|must not|can't|mustn't) (be|have|go) $beyond
  (avoid|skip|nothing|not|no|never|exclude|leave out) (anything|) $beyond
  (anything|) $beyond (is too much|is no good|won't do|is out|doesn't work|is not ok)
  (it|that) (shouldn't|should not|must not|can't) exceed [<=] $v
beyond: |
  [<=] (over|above|more than|higher than|$more:0 than|beyond) $v
  [>=] (under|below|less than|lower than|fewer than|$less:0 than) $v
range: |
  3* ($asking_for $thing|$s|something|it should be|) between [>=] $n and [<=] $v@other
  2* ($asking_for $thing|$s|) (from|) [>=] $n (to|-) [<=] $v@other
  2* ($asking_for $thing|) ([>] (over|more than|above)|[>=] at least) $v (but|and|,) ([<] (under|less than|below)|[<=] (at most|no more than|not over)) $v@other
compare: |
  5* (is there|do you have|have you got|i'd like|i need|can i get|how about|show me|) (anything|something|one|a) (a bit|a little|slightly|much|even||||) ($less:+|$more:+) (one|option|please|than that|than this one|||) (?|)
  2* (that's|it's|that is|) (a bit|far|way|much|) $too:+ (for me||)
  4* ($asking_for|which is|what's|i'll take|) the $least:+ ($head|one|one you have|available|possible|) ($further||)
  (can you|could we) (make it|go|do|find one) (a bit|) ($less:+|$more:+)
  (one|something) (with a|with|that has a) ($less:+|$more:+) $s
  $want:+@new (is|would be|suits me|sounds) (better|nicer) (for me|)
it.amount: |
  3* $amt
  (a|) $s (of|) $amt
mod.money: |
  4* (for|at|costing|that costs|priced|priced at|that is|which costs|||) $amt (a night|each|per person|a month||||||)
  (with a|at a|for a) $s (of|) $amt
pred.money: |
  (cost|be|be priced at|come to) $amt
want.money: |
  5* $want.any
  (my|our|the) (budget|limit|maximum|ceiling) is [<=] $v
  (i|we) (can|could|want to|am willing to|would like to) (pay|spend|afford|go to) $amt
  (i|we) (only have|have|have got|can stretch to) [<=] $v (to spend|)
  2* (i|we) (don't want to|can't|won't|cannot|would rather not|refuse to) (pay|spend|afford|go) [<=] (more than|over|above|a penny over) $v
mod.measure: |
  3* (with|that is|of|that has|that takes|that weighs|lasting|||) $amt (away|long|of $s|||||)
  2* (with a|with|at a) $s (of|) $amt
pred.measure: |
  (be|have|take|weigh|last) $amt
it.count: |
  4* $counted
  (a|) $s of $amt
counted: |
  5* $v $s
  [>=] (at least|a minimum of|no fewer than|no less than|minimum|not less than) $v $s
  [>] (more than|over|above|better than|higher than) $v $s
  [<] (fewer than|less than|under|below) $v $s
  [<=] (at most|up to|no more than|not more than|a maximum of) $v $s
  [>=] ($v $s (or more|or better|and up|or above|minimum|at least|or higher|and above)|$v (or more|+|plus) $s)
  [<=] ($v $s (or less|or fewer|at most|max|or below)|$v or fewer $s)
  [=] exactly $v $s
amt.count: |
  3* $v
  $bound
pre.count: |
  $v $s
np.count: |
  2* a $v $s $head
  3* $thing $mod
mod.count: |
  5* (with|that has|rated|of|having|which has) $counted
  (with a|that has a) $s of $amt
  with a $v $s (rating|layout|)
pred.count: |
  3* have $counted
  have a $s of $amt
  be (a|rated|) $v $s
notmod.count: |
  (not|that isn't|without|that doesn't have|other than) $v $s
beyond.count: |
  $beyond.any $s
range.count: |
  ($asking_for $thing with|) (between [>=] $v and|[>=] $v (to|-)) [<=] $v@other $s

# Days and times

it.day: |
  5* $v
  $on
"on": |
  5* on $v
  2* (for|this|next|this coming|on a|for this) $v
  $v
on.relative: |
  3* $v
  for $v
on.date: |
  4* (on|for|) $v
mod.day: |
  6* $on
  $on $in:+@part
  (starting|starting on|beginning|starting from|from|arriving) $v [has length]
pre.day: |
  $v
pred.day: |
  (be|be available|run|leave|be open) $on
notmod.day: |
  (not|but not|except|that isn't|other than|just not) ($on|$v)
np.day: |
  3* $thing $mod
  2* (an appointment|a slot|a booking|a time|a ticket|to come|to come in|to go|to travel|to be seen) $mod
want.day: |
  6* $want.any
  4* $free ($mod|$it)
  2* (is|would|will) $it (be|) (free|possible|available|ok|an option|open|any good|convenient) (?|)
  (do you have|is there|have you got) (anything|something|any time|a slot|room) (free|available|) $mod (?|)
  (are you|is the doctor|is anyone) (free|open|available|in) $mod (?|)
  (i'm|i am) (not busy|not working|off work|not doing anything|not away) $mod
  (i have nothing on|i've no plans|nothing's planned) $mod
free: |
  (i'm free|i am available|i can do|i can come|i could do|i can make|i can only do|i only have time|we can manage|i could come in|can i come|could we do|let's meet|put me down|i want to go|i'd like to come|i'm off|i need to travel|i'm only free|can you fit me in)
refuse.day: |
  4* $refuse.any
  5* (i|we) (can't|cannot|can not|won't be able to|am unable to|couldn't|don't think i can|am not able to|would rather not|really can't) (do|make|come|make it|manage|come in|go|travel|be there|attend|get away) ($it|$mod)
  4* (i'm|i am|we're|i'll be) (busy|away|not free|not available|working|on holiday|unavailable|tied up|out of town|booked up|at work|abroad|not around|occupied|not here|in meetings|fully booked|teaching|not in) (all day|||) ($mod|$it)
  2* (i have|i've got|there's) (a meeting|plans|work|something on|another appointment|a clash|class|no time|a conflict|school|a funeral|an exam) $mod
  (i work|i teach|i look after the kids) $mod
  3* $it $is_bad
  $it (i'm busy|i can't|i'm away|i work|is full|is taken|is busy|is booked|clashes|i'm not free)
  (any day|any time|whenever|every day|all week) (but|except|other than|apart from|except for|bar|just not|as long as it's not) $it
limit.day: |
  3* $day_bound
  6* ($free|$asking_for $thing|any day|any day|any date|any time|whenever|sometime|anything|it has to be|it must be|some time|only|||) $day_bound
  (i|we) (can't|cannot|won't be able to) (do|come|make it|do anything) ([>=] (before|until|till)|[<=] after) $v
  (i'm|i am) (away|busy|not free|not back|on holiday) ([>=] (until|till|before)|[<=] after|[<] from) $v
day_bound: |
  3* [<] (before|earlier than|sooner than|prior to|ahead of) $v
  3* [>] (after|later than|past|following) $v
  2* [<=] (by|no later than|not after|until|up to|on or before) $v
  2* [>=] (not before|no earlier than|on or after|no sooner than) $v
  [>=] (from|) $v (onwards|on|or later|at the earliest|or after)
  [<=] $v (at the latest|or earlier|or before|or sooner)
on.part: |
  $in
in: |
  4* in the $v
  (during the|for the|some time in the|early in the|late in the) $v
  $v
  4* (at|at|at|around|about|at about) $hour
  2* ([<] (before|earlier than)|[<=] (by|no later than)|[>=] (after|not before)) $hour
it.part: |
  3* $v
  2* the $v
  $vs
  $in
mod.part: |
  $in
hard_of.part: |
  $hard_of.any
mod.month: |
  (in|during|for) $v
on.month: |
  in $v
hard_of.month: |
  $hard_of.any
on.week: |
  (for|in|during|some time||) $v
it.clock: |
  3* $amt
  $at
amt.clock: |
  $v
  $at
at: |
  5* (at|at|for|around|at about|at around) $v
at.bounded: |
  2* (at|around|at about) $v
  4* [>=] (after|from|any time after|sometime after|no earlier than|not before|past|at or after|not until|just after) $v
  4* [<=] (by|before|no later than|not after|not later than|until|at or before|sometime before|in time for) $v
  [>=] (at|) $v (or later|at the earliest|onwards|or after)
  [<=] (at|by|) $v (at the latest|or earlier|or before)
  ([>] later than|[<] earlier than|[=] at exactly) $v
mod.clock: |
  $at
pre.clock: |
  $v
pred.clock: |
  be $at
np.clock: |
  $thing $mod
  (a table|a slot|a booking|to come) $mod
range.clock: |
  ([isnt end] ($asking_for $thing|)|$verbing|i want to $verb) (between [>=] $n and|from [>=] $n (to|until|till)) [<=] $v@other
limit.clock: |
  3* $want
  2* (i|we) (can't|cannot|don't want to|won't be able to|mustn't) $verb ([>=] (before|until|till|any earlier than)|[<=] (after|any later than)) $v
  (nothing|not|no $noun|never) ($verbing|[isnt end]) ([>=] before|[<=] after) $v
compare.clock: |
  4* [isnt end] $compare.any
  2* (one that|something that|is there one that|can i get one that) $verbs ($less:+|$more:+)
  (can i|i'd like to|i need to|could we) $verb (a bit|) ($less:+|$more:+)
verb.start: |
  (leave|leave|depart|go|set off|start|travel|head out|be picked up|get going)
verbs.start: |
  (leaves|departs|goes|starts|sets off)
verbing.start: |
  (leaving|departing|going|starting|setting off|to leave|to depart|that leaves|that departs|which leaves)
verb.end: |
  (arrive|arrive|get there|be there|get in|finish|land|be back|make it there|reach it|be dropped off)
verbs.end: |
  (arrives|gets in|gets there|ends|finishes)
verbing.end: |
  (arriving|getting in|getting there|to arrive|that arrives|that gets in|which arrives|that gets me there|to be there|ending)
when: |
  $on
when.clock: |
  $at
when.part: |
  $in
mod.timed: |
  6* $verbing $when
  (with a|with an|) $s (of|) $when
  2* [is start] [isnt clock] $when
  [is start] [is clock] (at|around|[>=] after|[>=] from) $v
  [is end] [is clock] [<=] by $v
it.timed: |
  2* $mod
  [is start] [isnt clock] $v
pred.timed: |
  $verb $when
notmod.timed: |
  not $verbing $when
want.timed: |
  5* (i|we) (want to|need to|would like to|have to|must|'d like to|should|plan to|will|am hoping to|can) $verb $when
  3* $asking_for $thing $mod
  2* (it|the $noun) (should|must|needs to|has to) $verb $when
  3* [is clock] (i|we) (want to|need to|would like to|have to|must) $verb (the $noun|home|here|town|the $junk||) ([<=] by $v|$when)
  [is clock] [is start] (i|we) (can't|cannot) (leave|go|get away) [>=] (until|before|till after) $v
  $mod
  $verb $when
answer.timed: |
  3* $when
  2* $v
  3* $want

# Journeys

journey: |
  8* $travelling $route ($trip_detail|$trip_detail $trip_detail|)
  4* $route (,|) ($trip_detail|)
  $trip_detail (,|) $travelling $route
  2* $want:+@origin (and|,|.|, and) $want:+@destination ($trip_detail|)
  2* $want:+@destination (and|,|.|, and) $want:+@origin ($trip_detail|)
  2* (the $noun|it) should (leave|depart|go) (from|) $v:+@origin ($trip_detail|) and (go to|arrive in|arrive at|get to) $v:+@destination ($trip_detail|)
  2* $travelling $route (,|.|and) $want:+@timed (and $pred:+@timed|)
  $travelling (to $v:+@destination|from $v:+@origin) $trip_detail
  2* $q:!@fact (is|does|) (the|a) ($noun|ticket|trip) ($route|to $v:+@destination) ($trip_detail|)
trip_detail: |
  3* $mod:+@timed
  3* $when:+@start_day
  $when:+@start_day ([>=] after|at|around|[>=] from) $v:+@start_time [has bounded]
  [has bounded] ([>=] after $v:+@start_time|[<=] (by|before) $v:+@end_time) ($when:+@start_day|)
  $mod:+@new
  3* $when:+@start_day $when:+@start_time
  (arriving|to arrive|getting there) $when:+@end_day $when:+@end_time
  (to be there|and be there|arriving) by $v:+@end_day ($v:+@end_time|)
  $when:+@start_day (, arriving|and arrive|, to be there) $when:+@end_time
  $mod:+@party
travelling: |
  3* (i|we) (want|need|would like|have|'d like|am planning|am hoping) to (go|travel|get|fly|ride|head|sail)
  3* $asking_for (a $noun|a ticket|a trip|a connection|tickets|something|a seat) (going|that goes|running|||)
  (i'm|we're|i will be|i am) (going|travelling|traveling|heading|flying)
  (how do i get|take me|get me|can i get|what goes|is there a way to get)
route: |
  8* from $v:+@origin (to|to|into|for|towards|over to|and going to|down to|heading to|, arriving in) $v:+@destination ($via|||||)
  3* to $v:+@destination (,|) (from|leaving from|out of|starting from|departing from|starting in|leaving|departing|coming from) $v:+@origin ($via||||)
  5* $v:+@origin (to|to|-|-|-|->|>|) $v:+@destination ($via|||||)
  2* (leaving|departing|out of|leaving from|departing from) $v:+@origin (for|to|and going to|and arriving in|bound for|heading for|and arriving at|towards) $v:+@destination
  between $v:+@origin and $v:+@destination
  from $v:+@origin $via to $v:+@destination
  (arriving in|into|arriving at|bound for) $v:+@destination (from|and leaving from|and departing) $v:+@origin
  (back|home) to $v:+@destination from $v:+@origin
via: |
  (,|) (via|through|by way of|changing at|stopping in|with a stop in|passing through|calling at|with a change in|over) $elsewhere
  (,|) (avoiding|not via|but not through|without stopping in) $elsewhere
it.origin: |
  3* from $v
  (leaving|starting from|departing from) $v
mod.origin: |
  4* from $v
  3* (leaving|departing|leaving from|departing from|starting in|out of|that leaves|that departs from|starting from|that leaves from|coming from|originating in) $v
pred.origin: |
  (leave|leave from|depart from|depart|start in|come from|pick me up at) $v
want.origin: |
  3* (i|we) (want to|need to|will|would like to|have to|'ll) $pred
  2* (i'm|i am|we're|i'll be|i will be) (in|at|leaving|leaving from|departing from|starting from|coming from|currently in|based in|travelling from|setting off from) $v
  2* $asking_for $thing $mod
  $mod
  (my|the) ($s|starting point) is $v
  2* (i|we) (want to|need to|have to|must|'d like to|plan to|will) (leave|depart|quit|get out of|depart from|set off from) $v (for|to go to|and go to|and head to|to get to|and get to|to reach|and arrive in|to visit) $v@destination ($trip_detail|)
  (i'm|i am|we're|i live) (in|at|stuck in) $v (and|,|but|.) (i|) (need|want|have) to (get to|go to|be in|reach|visit) $v@destination
it.destination: |
  3* to $v
  (going to|arriving in) $v
mod.destination: |
  4* to $v
  3* (going to|heading to|arriving in|bound for|into|for|that goes to|arriving at|headed to|towards|that stops at|that gets me to) $v
pred.destination: |
  (go to|arrive in|arrive at|get to|take me to|end in|drop me at|head to) $v
want.destination: |
  3* (i|we) (want to|need to|will|would like to|have to) (go to|get to|travel to|reach|visit|be in|arrive in|head to|get into|return to|leave for|depart for|set off for) $v
  2* (i'm|i am|we're|i'll be) (going to|heading to|off to|travelling to|headed for|bound for|visiting|leaving for|expected in) $v
  2* $asking_for $thing $mod
  $mod
  (my|the) $s is $v
  (i|we) (need|want|have) to (reach|get to|be in|visit) $v (,|.|and|but) (i'm|i am|we're) (in|at|starting in|coming from|now in) $v@origin
np.journey: |
  (a $noun|a ticket|one|something|a trip) $mod
hard_of.journey: |
  2* $second_thought
  2* $it:+ (,|) not $it:-@other
  not $it:-@other (,|but) $it:+
  (i'm not|i am not|we're not) (going|travelling|) $it:-
  $fallback
answer.journey: |
  4* $v
  2* $mod
  2* $want

# Bookings

booking: |
  6* $booking_lead $details (. $reference|and $reference||||)
  3* $details
  $booking_lead $details (,|.) $want:+@detail
  $reference
  (how about|what about|try|can you try|could we do|let's try|make it|then) $mod:+@detail (instead|then|) (?|)
  $booking_lead (a $pre:+@new $head|$np:+@new) $details
booking_lead: |
  4* [books] (please|can you|could you|i'd like to|i want to|i need to|let's|go ahead and|) (book|reserve) (it|that|a table|a room|a place|that one|me in|us in|seats|)
  [books] (i'd like|i need|can i get|please make|can you make|i want to make) (a booking|a reservation)
  (i need it booked|i'd like it reserved|i need a table booked|i want that booked|get me booked in) [books]
  (i need it|it's|it will be|we need it|that's|i'd like it|a table|a room)
details: |
  2* $mod:+@detail
  4* $mod:+@detail (,|and|||) $mod:+@detail
  5* $mod:+@detail (,|||) $mod:+@detail (,|and|||) $mod:+@detail
  $it:+@detail (,|and|) $it:+@detail (, $it:+@detail|)
  4* for $v:+@party (at $v:+@clock|for $v:+@length (nights|days)) ($mod:+@day|)
reference: |
  (i need|can i have|please give me|what is|i'll need|send me|may i get|don't forget) (the|a|my) $s:!@reference (please|too|as well|)
it.party: |
  4* $v (people|people|persons|guests|adults|of us|tickets|seats|$s)
  (a party of|a group of|a table for) $v
mod.party: |
  5* for $it
  3* for $v
  $it
  for (just me|myself|me alone|one person|just myself) $one
pred.party: |
  (be for|seat|take|fit) $it
want.party: |
  2* (there (are|will be)|we are|we're|we'll be|it's for|it will be) ($v|$v of us|$v people) (in total|in all||)
  2* (i|we) (need|want|would like|'ll take|just need) $v (tickets|seats|places|ticket|$s)
  (just|only) $v (ticket|tickets|seat|person|please|)
  2* $mod
  (it's|it will be|) (just me|only me|just myself|only for myself) $one
it.length: |
  5* $v (nights|nights|night|days|$s)
  a $v night stay
mod.length: |
  4* for $it
  $it
  (staying|to stay|and stay) (for|) $v (nights|days)
pred.length: |
  (be for|last) $it
want.length: |
  (i|we) (will|want to|'d like to|plan to|need to) (stay|be staying|be there|keep it) (for|) $v (nights|days)
  $mod

# Several domains

switch: |
  6* ($asking_for|i also need|i'm also looking for|now i need|next i need|i'll also want|can you also find) $topic_np ($further|$mod:+@new|$mod:+@linked||)
  2* $asking_for $topic_np (near|close to|next to|by|around) (the|my) $another_topic [lacks place]
  2* $asking_for a $pre:+@new $v:+@topic ($further|$mod:+@linked|)
  2* $asking_for $topic_np (.|,) (it should be|i'd like it|make it) $mod:+@linked
  $topic_np
  (now|next|and|back to|about|as for|let's do|let's talk about|what about|going back to) the $v:+@topic (, $ask|, $wishes|)
  (what is|what's|can i have) the $s:!@fact (of|for) the $v:+@topic
  [books] (please|can you|i'd like to|i also need to) (book|reserve|arrange) $topic_np ($details|$mod:+@linked|)
  2* ($booking_lead|) $mod:+@linked (and $mod:+@linked|$mod:+@detail|)
  (i don't need|forget|never mind|i've sorted|that's all for|i'm done with|not) (a|the) $another_topic (,|.|, but) $asking_for $topic_np
  (after|before|once i leave|while i'm at|besides|in addition to|apart from) the $another_topic (,|) $asking_for $topic_np
  6* [has ride] ($asking_for|i also need|please book|can you arrange) $topic_np $ride ($mod:+@timed|)
  2* [has ride] $ride (,|.|) ($want:+@timed|)
  2* [has ride] (i|we) (want|need|would like) to (leave the $place:+@origin ($at:+@start_time|[<=] by $v:+@start_time)|leave $v:+@origin [<=] by $v:+@start_time|(get to|arrive at|reach|be at) the $place:+@destination [<=] by $v:+@end_time)
  [has ride] $asking_for $topic_np (between the two (places|)|to commute between them|to get between both places) ($mod:+@timed|)
  2* [lacks ride] $asking_for $topic_np (to take me|to get|) (from the $another_topic to the $another_topic|to the $another_topic|from my $another_topic)
topic_np: |
  (a|a|an|some|a good|the) $v:+@topic
ride: |
  4* (to go|to take me|to get me|going|||) from (the|my) $place:+@origin to (the|my) $place:+@destination
  2* to (the|my) $place:+@destination from (the|my) $place:+@origin
  (from the $place:+@origin|to the $place:+@destination|back to my $place:+@destination)
  (from the $place:+@origin to $v:+@destination|from $v:+@origin to the $place:+@destination)
  (to pick me up|that collects us) (at|from) the $place:+@origin (and (take me to|drop me at) the $place:+@destination|)
  between the $place:+@origin and the $place:+@destination
mod.linked: |
  5* (in|on|for|with|at) the $same $s (as (the|my) $another_topic (booking|reservation||)|as before|)
  2* [is party] for the $same (group|group of people|number of people|people|party|number) (as (the|my) $another_topic|)
  2* [is place] (near|close to|next to|by|not far from|around) (the|my) $place
  [is place] in the $same (part of town|neighbourhood|place) (as the $another_topic|)
