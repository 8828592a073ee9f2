#include "profile/details.h"

#include <algorithm>

namespace tconv {
namespace {

template <class Item, class Projection>
uint32_t position_in(std::vector<Item>& items, const Item& item, const Projection& key) {
  const auto known = std::ranges::find(items, std::invoke(key, item), key);
  const auto position = static_cast<uint32_t>(known - items.begin());
  if (known == items.end()) items.push_back(item);
  return position;
}

}  // namespace

std::pair<uint32_t, uint32_t> Details::intern_category(const Category& like, uint32_t subcategory) {
  const uint32_t position =
      position_in(categories, Category{like.name, like.color, {"Other"}}, &Category::name);
  if (subcategory >= like.subcategories.size()) return {position, 0};
  return {position, position_in(categories[position].subcategories, like.subcategories[subcategory],
                                std::identity())};
}

void Details::add_schema(const MarkerSchema& schema) {
  position_in(schemas, schema, &MarkerSchema::name);
}

}  // namespace tconv
