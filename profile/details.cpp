#include "profile/details.h"

namespace tconv {

void Details::index_categories() {
  for (; categories_indexed_ < categories.size(); ++categories_indexed_) {
    const Category& category = categories[categories_indexed_];
    category_positions_.try_emplace(category.name, categories_indexed_);
    for (uint32_t index = 0; index < category.subcategories.size(); ++index)
      subcategory_positions_.try_emplace({categories_indexed_, category.subcategories[index]},
                                         index);
  }
}

std::pair<uint32_t, uint32_t> Details::intern_category(const Category& like, uint32_t subcategory) {
  index_categories();
  if (!category_positions_.contains(like.name)) {
    categories.push_back({like.name, like.color, {"Other"}});
    index_categories();
  }
  const uint32_t position = category_positions_.at(like.name);
  if (subcategory >= like.subcategories.size()) return {position, 0};
  std::vector<std::string>& names = categories[position].subcategories;
  const auto [entry, is_new] = subcategory_positions_.try_emplace(
      {position, like.subcategories[subcategory]}, static_cast<uint32_t>(names.size()));
  if (is_new) names.push_back(like.subcategories[subcategory]);
  return {position, entry->second};
}

void Details::add_schema(const MarkerSchema& schema) {
  for (; schemas_indexed_ < schemas.size(); ++schemas_indexed_)
    schema_names_.insert(schemas[schemas_indexed_].name);
  if (!schema_names_.contains(schema.name)) schemas.push_back(schema);
}

}  // namespace tconv
