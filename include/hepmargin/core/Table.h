#pragma once

#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

namespace HepMargin {

/// Numbers that someone else owns, one row per event, row after row.
struct TableView {
   const double *data = nullptr;
   std::size_t rows = 0;
   std::size_t columns = 0;

   std::span<const double> operator[](std::size_t row) const { return {data + row * columns, columns}; }
};

/// Numbers with one row per event.
class Table {
public:
   Table() = default;
   Table(std::size_t rows, std::size_t columns) : fRows(rows), fColumns(columns), fData(rows * columns) {}
   explicit Table(TableView view)
      : fRows(view.rows), fColumns(view.columns), fData(view.data, view.data + view.rows * view.columns)
   {
   }

   std::size_t Rows() const { return fRows; }
   std::size_t Columns() const { return fColumns; }
   std::span<double> Values() { return fData; }
   std::span<const double> Values() const { return fData; }

   std::span<double> operator[](std::size_t row) { return {fData.data() + row * fColumns, fColumns}; }
   std::span<const double> operator[](std::size_t row) const { return {fData.data() + row * fColumns, fColumns}; }
   operator TableView() const { return {fData.data(), fRows, fColumns}; }

private:
   std::size_t fRows = 0;
   std::size_t fColumns = 0;
   std::vector<double> fData;
};

/// 0, 1, ..., count − 1.
inline std::vector<int> AllIndices(std::size_t count)
{
   std::vector<int> indices(count);
   std::iota(indices.begin(), indices.end(), 0);
   return indices;
}

/// The values at these positions. Empty values, such as weights that were not given, stay empty.
template <class Values, class Positions>
std::vector<typename Values::value_type> Select(const Values &values, const Positions &positions)
{
   if (values.empty())
      return {};
   std::vector<typename Values::value_type> selected(positions.size());
   for (std::size_t n = 0; n < selected.size(); ++n)
      selected[n] = values[positions[n]];
   return selected;
}

template <class T, class More>
void Append(std::vector<T> &values, const More &more)
{
   values.insert(values.end(), more.begin(), more.end());
}

inline std::vector<double> SelectColumn(TableView table, std::size_t column)
{
   std::vector<double> values(table.rows);
   for (std::size_t i = 0; i < table.rows; ++i)
      values[i] = table[i][column];
   return values;
}

/// The given rows, in the given order.
inline Table SelectRows(TableView table, std::span<const int> rows)
{
   Table selected(rows.size(), table.columns);
   for (std::size_t i = 0; i < rows.size(); ++i)
      for (std::size_t k = 0; k < table.columns; ++k)
         selected[i][k] = table[rows[i]][k];
   return selected;
}

} // namespace HepMargin
