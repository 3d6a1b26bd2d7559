/* The rule for one tower and one critter, for callers outside the library. */
#include "gpu/rule.h"

parapet_verdict parapet_judge(const parapet_room *room, uint32_t tower, uint32_t critter) {
    rule_tower from = rule_tower_at(room, tower, false);
    rule_critter to = rule_critter_at(&room->critters, critter, critter, false);
    double distance_sq = rule_distance_sq(&from, to.x, to.y, to.z, false);
    return (parapet_verdict){
        .eligibility = rule_eligibility(&from, &to, distance_sq, distance_sq),
        .distance = (float)sqrt(distance_sq),
        .rank = rank_make(&from, &to, rule_score(&from, &to), distance_sq),
    };
}
